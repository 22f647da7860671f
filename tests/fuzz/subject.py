"""A document on a server, and what every transaction must keep to whatever it builds."""

from tests.fuzz.shadow import POSSIBLE


class Finding(Exception):
    """Its arguments are a kind of fault and a description."""


class Subject:
    def __init__(self, server, tally):
        self.server, self.tally, self.sent = server, tally, []
        self.document = server.call("new_document")["document"]
        self.state = self.read_state()

    def call(self, tool, **arguments):
        return self.server.reply(tool, document=self.document, **arguments)

    def must(self, tool, **arguments):
        if not (reply := self.call(tool, **arguments))["ok"]:
            raise Finding("failed query", f"{tool} {arguments}: {reply['error']['message']}")
        return reply

    def pages(self, tool, key, **arguments):
        page, items = {"next_offset": 0}, []
        while "next_offset" in page:
            page = self.must(tool, offset=page["next_offset"], **arguments)
            items += page[key]
        return items

    def read_state(self):
        reply = self.must("get_document")
        # A new worker may sum the faces in another order, which moves a volume's last digit.
        bodies = [body | {"volume": f"{body['volume']:.10g}"} for body in reply["bodies"]]
        return {key: reply.get(key) for key in ("revision", "parameters", "features")} | {"bodies": bodies}

    def transact(self, kind, commands, verdict="unknown"):
        """Whether it built. A refusal must be clear, change nothing, and offer only a fix that works."""
        self.sent.append(commands)
        self.tally.count("transactions", kind)
        self.tally.count(verdict, kind)
        reply = self.call("execute", commands=commands)
        if reply["ok"]:
            self.tally.count("built", kind)
            self.state = self.read_state()
            return True
        error = reply["error"]
        self.tally.count(f"{verdict} refused", kind)
        if changes := differences(self.state, self.read_state()):
            raise Finding("changed state", f"{changes} after: {error['message']}")
        if self.is_clear(kind, error) and verdict == POSSIBLE:
            self.tally.report("refusal", f"{kind}: {error['code']}: {error['message']}", self.sent)
        if fix := error.get("fix"):
            step = error.get("step")
            mended = [*commands, fix] if step is None else [*commands[:step], fix, *commands[step + 1 :]]
            self.tally.count("fixes tried", kind)
            if not (tried := self.call("preview", commands=mended))["ok"]:
                self.tally.report("broken fix", f"{fix}: {tried['error']['message']}", self.sent)
        self.sent.pop()
        return False

    def is_clear(self, kind, error):
        """Reports a refusal that names no cause in the input."""
        if not (error.get("code") and error.get("message")) or "(internal " in error["message"]:
            self.tally.report("internal error", f"{kind}: {error}", self.sent)
        elif error["code"] in ("timeout", "kernel_crashed"):
            self.tally.report(error["code"], f"{kind}: {error['message']}", self.sent)
        else:
            return True
        return False


def differences(old, new):
    return {key: (old[key], new[key]) for key in old if old[key] != new[key]}
