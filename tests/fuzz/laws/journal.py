"""After any edits and a restart, the journal gives back each document. So do undo and redo, before and after."""

from tests.fuzz.laws.shapes import Shape, other_model
from tests.fuzz.subject import Finding, differences


def travel(history, tool):
    """Undoes or redoes, which must give the last of the history's revisions."""
    history.sent.append(tool)
    history.must(tool)
    _check_revision(history, history.state["revision"] + 1, f"after {tool}")


def check(history):
    """Call it once the document's server has been killed, and another started."""
    history.tally.count("journal tried", "")
    if not (reply := history.call("get_document"))["ok"]:
        raise Finding("journal", f"after a restart: {reply['error']['message']}")
    _check_revision(history, history.state["revision"], "after a restart")
    if len(history.revisions) > 1:
        undone = history.revisions.pop()
        travel(history, "undo")
        history.revisions.append(undone)
        travel(history, "redo")


def _check_revision(history, number, when):
    expected, history.state = history.revisions[-1], history.read_state()
    log = {key: expected.state[key] for key in ("parameters", "features")} | {"revision": number}
    if complaint := differences(log, history.state) or other_model(expected.shape, Shape.of(history)):
        raise Finding("journal", f"{when}, {complaint}")
