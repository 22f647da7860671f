"""Runs a table's rows side by side, on this machine's cores or on a Dask cluster."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice
from pathlib import Path

from modello.kernel.base.errors import Json, ModelloError, unknown
from modello.kernel.batch.results import Output, file_stems
from modello.kernel.batch.table import read_table
from modello.kernel.batch.variant import Variant, build_variant
from modello.kernel.document import file_format
from modello.kernel.document.log import digest
from modello.kernel.workspace import files

FORMATS = ("step", "stp", "iges", "brep", "stl", "3mf", "glb", "modello")


def run_batch(
    file: Path, table_file: Path, folder: Path, formats: list[str], jobs: int | None, scheduler: str | None,
    overwrite: bool, timeout: float, progress: Callable[[int, int], None],
) -> Json:  # fmt: skip
    formats = sorted({word.strip(" .").lower() for words in formats for word in words.split(",")})
    for extension in set(formats).difference(FORMATS):
        raise unknown("invalid_input", "format", extension, FORMATS)
    document = files.read(file)
    log = file_format.from_bytes(document, file.name)
    table = read_table(files.read(table_file), log.parameters, table_file.name)
    output, rows, stems = Output(folder, overwrite), table.rows, file_stems(table.rows)
    sources = [digest([log.digest, row.values]) for row in rows]
    keys = [" ".join([source, stem, *formats]) for source, stem in zip(sources, stems, strict=True)]
    done: dict[int, Variant] = {}
    for index, row in enumerate(rows):
        if row.fault:
            done[index] = Variant(error={"code": "invalid_input", "message": row.fault})
        elif (measures := output.finished(keys[index])) is not None:
            done[index] = Variant(measures)
    resumed = sum(variant.error is None for variant in done.values())
    waiting = iter([index for index in range(len(rows)) if index not in done])
    progress(len(done), len(rows))
    with _executor(jobs, scheduler) as (executor, width):
        running: dict[Future[Variant], int] = {}
        while len(done) < len(rows):
            # Only a few at a time, so that finished files do not pile up in memory and an interruption is prompt.
            for index in islice(waiting, 2 * width - len(running)):
                running[executor.submit(build_variant, document, rows[index].values, formats, timeout)] = index
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index = running.pop(future)
                done[index] = _stored(output, keys[index], stems[index], future)
                progress(len(done), len(rows))
    for index, variant in done.items():
        output.drop_stale(stems[index], None if variant.error else sources[index])
    results = output.write_results(table, ((rows[index], stems[index], done[index]) for index in sorted(done)))
    failures = [
        {"line": rows[i].line, "name": stems[i], "message": v.error["message"]}
        for i, v in sorted(done.items())
        if v.error
    ]
    summary = {
        "built": len(rows) - len(failures) - resumed,
        "resumed": resumed,
        "failed": len(failures),
        "results": str(results),
    }
    summary |= {"totals_left_out_at_lines": table.totals[:20]} if table.totals else {}
    notices = list(dict.fromkeys(notice for variant in done.values() for notice in variant.notices))
    summary |= {"notices": notices} if notices else {}
    return summary | ({"first_failures": failures[:10]} if failures else {})


def _stored(output: Output, key: str, stem: str, future: Future[Variant]) -> Variant:
    try:
        variant = future.result()
        if variant.error is None:
            output.add(key, stem, variant)
    except ModelloError as error:
        return Variant(error=error.to_json())
    except Exception as error:  # a cluster's worker may die, or lack Modello
        return Variant(error={"code": "kernel_crashed", "message": f"{type(error).__name__}: {error!s:.300}"})
    return replace(variant, files={})


@contextlib.contextmanager
def _executor(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """And how many rows it runs at once. A thread is enough for each, since the work is in its worker process."""
    if scheduler is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        pool = ThreadPoolExecutor(jobs or cores)
        try:
            yield pool, jobs or cores
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise ModelloError(
            "invalid_input", "--scheduler needs Modello's cluster extra, which is not installed."
        ) from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise ModelloError("invalid_input", f"Cannot reach a Dask scheduler at {scheduler}: {error}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise ModelloError("timeout", f"The Dask scheduler at {scheduler} has no workers.") from None
        yield client.get_executor(pure=False), jobs or sum(client.nthreads().values())
