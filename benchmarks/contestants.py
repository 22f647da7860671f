"""Each contestant is a generator that does the jobs in order, and yields a job's name and volume as it finishes.

Work between jobs that is not to be timed ends with a bare `yield`.
"""

import json
import os
import subprocess
import sys

from benchmarks import parts
from benchmarks.client import Client, Modello
from modello import command


def modello(s, folder, step_file):
    def volume(document, check=False):
        assert not check or server.call("check", document=document)["passed"]
        return server.call("measure", document=document)["volume"]

    with Modello(folder) as server:
        yield "launch", volume(server.new(parts.block(s)))
        case = server.new(parts.enclosure(s))
        yield "enclosure", volume(case, check=True)
        server.call("execute", document=case, commands=[command("parameter.set", name="vents", value=9)])
        yield "vents", volume(case, check=True)
        server.call("render", document=case)
        yield "render enclosure", None
        plate = server.new(parts.plate(s, 200))
        yield "plate", volume(plate)
        server.call("execute", document=plate, commands=[parts.hole(s, parts.spare_place(s))])
        yield "hole", volume(plate)
        server.call("render", document=plate)
        yield "render plate", None
        server.call("save", document=plate, path="plate.stl")
        yield "stl", None
        server.call("save", document=plate, path="plate.modello")
        server.call("close_document", document=plate)
    with Modello(folder) as server:
        server.new(parts.block(s))
        yield
        yield "reopen", volume(server.call("open_document", path="plate.modello")["document"])
        if step_file:
            yield "step", volume(server.call("open_document", path=step_file)["document"])


def peer(program, s, folder, step_file):
    def built(name, check=False):
        server.call("execute", code=f"{scripts[name]}\nshow(part, 'part')")
        assert not check or "PASS" in server.call("validate")
        return volume()

    def volume():
        return json.JSONDecoder().raw_decode(server.call("measure"))[0]["volume"]

    scripts = parts.scripts(s)
    scripts["block"] = parts.DIALECTS["build123d"] + scripts["block"]
    with Client([program], cwd=folder) as server:
        yield "launch", built("block")
        yield "enclosure", built("enclosure", check=True)
        yield "vents", built("vents", check=True)
        server.call("render_view")
        yield "render enclosure", None
        yield "plate", built("plate")
        yield "hole", built("hole")
        server.call("render_view")
        yield "render plate", None
        server.call("export", filename="plate.stl", format="stl")
        yield "stl", None
        server.call("export", filename="plate.step", format="step")
    with Client([program], cwd=folder) as server:
        built("block")
        yield
        server.call("import_cad_file", path="plate.step")
        yield "reopen", volume()
        if step_file:
            server.call("import_cad_file", path=step_file)
            yield "step", volume()


def script(dialect, program, s, folder, step_file):
    """A plain script, with no server. It waits for a line before each job."""
    code = parts.scripts(s)
    jobs = {
        "launch": code["block"],
        "enclosure": code["enclosure"] + "\nassert part.isValid()",
        "vents": code["vents"] + "\nassert part.isValid()",
        "plate": code["plate"],
        "hole": code["hole"],
        "stl": "write_stl(part, 'plate.stl')",
        "": "write_step(part, 'plate.step')",
        "reopen": "part = read_step('plate.step')",
    } | ({"step": f"part = read_step({step_file!r})"} if step_file else {})
    lines = ["import os", parts.DIALECTS[dialect]]
    for name, job in jobs.items():
        result = "None" if name == "stl" else "measure(part)"
        lines += ["os.read(0, 1)", job, f"os.write(1, ('\\nDONE %r\\n' % {result}).encode())"]
    (folder / "script.py").write_text("\n".join([*lines, "os._exit(0)"]))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program or sys.executable, "script.py"], cwd=folder, **pipes) as process:
        for name in jobs:
            os.write(process.stdin.fileno(), b"\n")
            answer = next(line for line in process.stdout if line.startswith(b"DONE ")).split()[1]
            yield (name, None if answer == b"None" else float(answer)) if name else None
