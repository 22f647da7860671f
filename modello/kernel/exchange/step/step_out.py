"""Writes STEP AP242."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace

from OCP.Interface import Interface_Static
from OCP.STEPCAFControl import STEPCAFControl_Controller, STEPCAFControl_Writer

from modello.kernel.exchange.solids import assembly
from modello.kernel.exchange.solids.assembly import Part


def write(parts: Sequence[Part], title: str, pcurves: bool = True) -> bytes:
    """Without `pcurves`, a reader works out for itself where each edge lies on its faces."""
    STEPCAFControl_Controller.Init_s()
    Interface_Static.SetCVal_s("write.step.schema", "AP242DIS")
    Interface_Static.SetCVal_s("write.step.unit", "MM")
    Interface_Static.SetIVal_s("write.surfacecurve.mode", int(pcurves))
    # The library writes other alphabets as raw UTF-8, which many readers garble. So it gets numbers for names.
    names = [title, *(part.name for part in parts)]
    writer, stream = STEPCAFControl_Writer(), io.BytesIO()
    writer.Transfer(assembly.document_of([replace(part, name=f"@{n}") for n, part in enumerate(parts, 1)], "@0"))
    writer.WriteStream(stream)
    text = re.sub(
        r"FILE_NAME\('[^']*',\s*('[^']*')[^;]*;",
        r"FILE_NAME('@0',\1,(''),(''),'Modello','Modello','');",
        stream.getvalue().decode(),
        count=1,
    )
    return re.sub(r"'@(\d+)'", lambda match: f"'{_encoded(names[int(match[1])])}'", text).encode()


def _encoded(text: str) -> str:
    """An apostrophe is escaped too, since readers built on OpenCascade trip over some that are doubled."""

    def escaped(match: re.Match[str]) -> str:
        size, encoding = ("4", "utf-32-be") if match[0][0] > "\uffff" else ("2", "utf-16-be")
        return f"\\X{size}\\{match[0].encode(encoding, 'replace').hex().upper()}\\X0\\"

    return re.sub("[\U00010000-\U0010ffff]+|[\0-\x1f'\x7f-\uffff]+", escaped, text.replace("\\", "\\\\"))
