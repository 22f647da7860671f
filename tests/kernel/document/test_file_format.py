import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.document import file_format
from modello.kernel.document.delta import difference, patched
from modello.kernel.document.file_format import from_bytes, to_bytes
from modello.kernel.document.log import Entry, Log, digest, pack
from tests.support import tries

DATA = b"ISO-10303-21;"
LOG = Log(
    {"höhe": "2 in", "n": 3},
    (
        Entry("a", "feature.block", {"length": 1.5}),
        Entry("b", "feature.import", {"path": "x"}, True, {"x": digest(DATA)}),
    ),
    notes=(Entry("q", "note.add", {"text": "Größe?"}),),
    files={digest(DATA): pack(DATA)},
)
TEXT = to_bytes(LOG).decode()


@pytest.mark.parametrize("data", [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig"), TEXT.encode("utf-16")])
def test_a_file_reads_back_however_an_editor_saved_it(data):
    assert from_bytes(data, "part") == LOG
    assert to_bytes(from_bytes(data, "part")).decode() == TEXT


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"), (TEXT[:80], "cut off"), ("[]", "not a Modello document"), ("[" * 10**5, "nested"),
        (TEXT.replace('"format_version": 2', '"format_version": 3'), "Upgrade"),
        (TEXT.replace('"id": "b"', '"id": "a"'), "used 2 times"),
        (TEXT.replace('"n": 3', '"n": 3, "n": 4'), "twice"),
        (TEXT.replace("1.5", "NaN"), "not a number"),
        (TEXT.replace('"notes"', '"nodes"'), "Unknown field nodes"),
        (TEXT.replace(pack(DATA), pack(b"other")), "missing or damaged"),
    ],
    ids=lambda value: value[:16],
)  # fmt: skip
def test_a_bad_file_is_refused_with_the_cause(text, words):
    with pytest.raises(ModelloError, match=words):
        from_bytes(text.encode(), "part")


def test_an_embedded_file_may_not_unpack_past_the_limit(monkeypatch):
    monkeypatch.setattr(file_format, "MAX_FILE_BYTES", 3000)
    blobs = [bytes(2000), b"1" * 2000]
    entries = tuple(Entry(f"f{n}", "feature.import", {}, files={"x": digest(blob)}) for n, blob in enumerate(blobs))
    with pytest.raises(ModelloError, match="unpack to more"):
        from_bytes(to_bytes(Log(features=entries, files={digest(blob): pack(blob) for blob in blobs})), "part")


@settings(max_examples=tries(300, 1200))
@given(
    st.integers(0, len(TEXT)), st.integers(0, 9), st.sampled_from(["", "null", "[]", "{}", '"', "1", ",", "\\ud800"])
)
def test_a_mangled_file_reads_back_whole_or_is_refused(at, length, patch):
    with contextlib.suppress(ModelloError):
        log = from_bytes((TEXT[:at] + patch + TEXT[at + length :]).encode(), "part")
        assert from_bytes(to_bytes(log), "part") == log


@given(*[st.lists(st.integers(0, 12), unique=True)] * 2)
def test_a_delta_turns_one_log_into_the_other(old, new):
    before, after = (Log(features=tuple(Entry(f"f{n}", "c", {}) for n in ids)) for ids in (old, new))
    assert patched(before, json.loads(json.dumps(difference(before, after)))) == after


def test_a_delta_does_not_grow_with_the_log():
    entries = tuple(Entry(f"f{n}", "c", {}) for n in range(1001))
    assert difference(Log(features=entries[:-1]), Log(features=entries))["features"] == [
        [0, 1000],
        entries[-1].to_json(),
    ]
