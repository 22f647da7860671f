"""A bare MCP client over stdio, which adds nothing measurable to a call."""

import json
import os
import subprocess
import sys


class Gone(Exception):
    """The server ended before it answered."""


class Client:
    def __init__(self, command, **popen):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process, self.calls = subprocess.Popen(command, **pipes, **popen), 0
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bare", "version": "1"}}
        self.hello = self.request("initialize", hello)
        self._send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def request(self, method, params):
        self.calls += 1
        self._send(id=self.calls, method=method, params=params)
        for line in self.process.stdout:
            if line.endswith(b"\n") and (message := json.loads(line)).get("id") == self.calls:
                return message["result"]
        raise Gone

    def raw(self, tool, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def call(self, tool, **arguments):
        """The reply's text, which must not be a failure."""
        reply = self.raw(tool, **arguments)
        text = "".join(part.get("text", "") for part in reply["content"])
        if reply.get("isError") or text.startswith("Error"):
            raise RuntimeError(f"{tool}: {text[:600]}")
        return text

    def close(self):
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()

    def _send(self, **message):
        try:
            os.write(self.process.stdin.fileno(), json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        except OSError:
            raise Gone from None


class Modello(Client):
    """A server whose files, journal and cache all lie in one folder."""

    def __init__(self, folder):
        command = [sys.executable, "-m", "modello", "mcp", "--root", str(folder)]
        super().__init__(command, env=os.environ | {"MODELLO_HOME": str(folder / "home")}, cwd=folder)

    def call(self, tool, **arguments):
        return json.loads(super().call(tool, **arguments))

    def new(self, commands):
        document = self.call("new_document")["document"]
        self.call("execute", document=document, commands=commands)
        return document
