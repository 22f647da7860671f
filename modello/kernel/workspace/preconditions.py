"""Keeps a change from being made on a stale view of the document, or twice."""

import json
from dataclasses import dataclass

from modello.kernel.base.errors import Json, ModelloError, quoted
from modello.kernel.workspace.database import Database
from modello.kernel.workspace.journal import DocumentRecord


@dataclass(frozen=True)
class Precondition:
    expect_revision: int | None = None
    request_id: str | None = None

    def check(self, record: DocumentRecord) -> None:
        if self.expect_revision not in (None, record.revision):
            message = f"The document is at revision {record.revision}, not {self.expect_revision}. Read it again first."
            raise ModelloError("stale_revision", message)

    def earlier_result(self, database: Database, handle: str, request: str) -> Json | None:
        """The result of this request, if it has been made before. `request` is the digest of what it asks."""
        query = "SELECT digest, result FROM requests WHERE handle = ? AND id = ?"
        for digest, result in () if self.request_id is None else database.rows(query, handle, self.request_id):
            if digest != request:
                message = f"The request_id {quoted(self.request_id)} was used for another request. Use a new one."
                raise ModelloError("invalid_input", message)
            return json.loads(result)
        return None

    def store_result(self, database: Database, handle: str, request: str, result: Json) -> None:
        if self.request_id is not None:
            values = handle, self.request_id, request, json.dumps(result)
            database.write("INSERT INTO requests VALUES (?, ?, ?, ?)", *values)
