import os
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

from modello.kernel.base.errors import Json, ModelloError, quoted
from modello.kernel.document.file_format import EXTENSION
from modello.kernel.exchange.formats import DRAWINGS, MESHES, WRITABLE
from modello.kernel.protocol.queries import ExportQuery
from modello.kernel.tools.arguments import TargetArgument, decoded_list
from modello.kernel.tools.base import DocumentTool
from modello.kernel.workspace import files, storage
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_ONE_OR_MORE = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}
_APPLIES_TO = {"body": WRITABLE, "of": DRAWINGS, "section": DRAWINGS, "tolerance": MESHES | DRAWINGS}


class Save(DocumentTool):
    """Saves the document as .modello, or by the extension exports all or `body`: .step .iges .brep, or .stl .3mf .glb
    (within `tolerance` mm), or .dxf .svg (`of` a sketch or flat face, or a `section` as in render). An export is
    checked, and is not a save."""

    tool, kind = "save", "write"

    path: str | None = Field(None, description="Relative to the first root. Default: the document's own file.")
    overwrite: bool = False
    body: Annotated[list[str], BeforeValidator(decoded_list), WithJsonSchema(_ONE_OR_MORE)] = Field(
        default_factory=list
    )
    of: TargetArgument = None
    section: TargetArgument = None
    tolerance: Annotated[float | str | None, WithJsonSchema({"type": "number"})] = None

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        path = self._destination(workspace)
        for name, suffixes in _APPLIES_TO.items():
            if getattr(self, name) not in (None, []) and path.suffix.lower() not in suffixes:
                message = f"`{name}` does not apply to {path.suffix}, only to {' '.join(suffixes)}."
                raise ModelloError("invalid_input", message, field=name)
        if not storage.is_document(path):
            return self._export(workspace, watch, path)
        record = storage.save(workspace, self.document, path, self.overwrite, watch)
        return {"revision": record.revision, "path": str(path), "saved": record.saved}

    def _destination(self, workspace: Workspace) -> Path:
        if not (given := self.path or storage.own_file(workspace, self.document)):
            raise ModelloError("invalid_input", f"The document has no file yet. Give a path, such as part{EXTENSION}.")
        path = workspace.roots.resolve(given)
        if str(given).endswith(("/", "\\")) or os.path.isdir(path):
            raise ModelloError("file_error", f"{path!s:.300} is a folder. Give a file's name too.")
        if not path.suffix:
            path = workspace.roots.resolve(f"{path}{EXTENSION}")
        if not storage.is_document(path) and path.suffix.lower() not in WRITABLE:
            known = " ".join([EXTENSION, *WRITABLE])
            raise ModelloError("file_error", f"Modello cannot write {quoted(path.suffix)} files, only {known}.")
        return path

    def _export(self, workspace: Workspace, watch: Watch, path: Path) -> Json:
        if self.of is not None and self.section is not None:
            raise ModelloError("invalid_input", "Give `of` or `section`, not both.", field="section")
        snapshot, kind = workspace.snapshot(self.document, watch), WRITABLE[path.suffix.lower()]
        files.check_free(path, self.overwrite)
        query = ExportQuery(snapshot.log, kind, path.stem, self.body, self.of, self.section, self.tolerance)
        data, facts = workspace.ask(query, watch)
        watch.check()
        files.check_free(path, self.overwrite)  # again, since meshing takes a while
        files.write(path, data)
        record = snapshot.record
        return {"revision": record.revision, "path": str(path), "saved": record.saved, "bytes": len(data), **facts}
