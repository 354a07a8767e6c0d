"""Time and peak memory of ``hkgdb ingest``, each run a whole process.

    python -m benchmarks.ingest nhamcs DATA/records/nhamcs
    python -m benchmarks.ingest notes DATA/records/mtsamples/mtsamples_unique.csv.gz 500000
    python -m benchmarks.ingest dense 7401040
    python -m benchmarks.ingest mentions 1000000
    python -m benchmarks.ingest fhir DATA/records/fhir 200

The notes are simulated: pieces of real transcriptions or lists of concepts, with
made-up patients and dates.
"""

import gzip
import os
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.timing import process_cost, seconds

NOTE_CHARACTERS = 1000
NOTES_PER_PATIENT = 53  # The paper's 7,401,040 notes of 140,446 patients.


def report(job: str, *arguments: object) -> None:
    """CPU time is summed over the cores. Memory is that of the main process."""
    before = sum(os.times()[2:4])
    cost = process_cost([sys.executable, "-m", "hkgdb", "ingest", "--dataset", "timed", *arguments])
    cpu = sum(os.times()[2:4]) - before
    print(f"{job}: {cost.seconds:.1f} s, {cpu:.1f} s of CPU, {cost.megabytes:,.0f} MB", flush=True)


def nhamcs(scratch: Path, folder: str) -> None:
    import hkgdb

    table = Path(folder, "nhamcs_ed_2015_2021.csv.gz")
    report("NHAMCS as CSV, command", table)
    print(f"NHAMCS as CSV, Python call: {seconds(lambda: hkgdb.ingest(table, 'timed')):.2f} s")
    print(f"pandas.read_csv of that file: {seconds(lambda: pd.read_csv(table, dtype=str)):.2f} s")
    report("NHAMCS as SAS zips, command", *sorted(Path(folder).glob("*_sas.zip")))


def notes(scratch: Path, samples: str, count: str) -> None:
    text = "\n\n".join(pd.read_csv(samples)["text"])
    starts = range(0, len(text), NOTE_CHARACTERS)
    _ingest_notes(scratch, pa.array(text[i : i + NOTE_CHARACTERS] for i in starts), int(count))


def dense(scratch: Path, count: str) -> None:
    """Memory follows the mentions and not the text, so these notes are ten concepts' names."""
    from hkgdb.vocabulary.current import packaged_vocabulary

    names = [concept.name for concept in packaged_vocabulary().concepts]
    lists = np.random.default_rng(0).choice(names, size=(5000, 10))
    _ingest_notes(scratch, pa.array(map(". ".join, lists)), int(count))


def _ingest_notes(scratch: Path, pieces: pa.Array, count: int) -> None:
    path, random, writer = scratch / "notes.parquet", np.random.default_rng(0), None
    for ids in np.array_split(np.arange(count), count // 200_000 + 1):
        chosen = random.integers(len(pieces), size=len(ids), dtype=np.int32)
        table = pa.table(
            {
                "note_id": ids + 10**9,
                "patient_id": ids // NOTES_PER_PATIENT + 10**7,
                "date": np.datetime64("2008-01-01") + random.integers(3650, size=len(ids)),
                "text": pa.DictionaryArray.from_arrays(chosen, pieces),
            }
        )
        writer = writer or pq.ParquetWriter(path, table.schema, store_schema=False)
        writer.write_table(table)
    writer.close()
    report(f"{count:,} notes, by episode", path, "--unit", "episode")


def mentions(scratch: Path, count: str) -> None:
    random = np.random.default_rng(0)
    records = np.repeat(np.arange(int(count)), 5)
    concepts = random.integers(600, size=len(records))
    table = {
        "record_id": records,
        "kind": np.where(concepts < 150, "disease", "symptom"),
        "concept": "concept " + pd.Series(concepts).astype("str"),
        "patient_id": records // 5,
        "age": records % 90,
    }
    pd.DataFrame(table).to_csv(scratch / "mentions.csv", index=False)
    report(f"{len(records):,} mentions", scratch / "mentions.csv")


def fhir(scratch: Path, folder: str, copies: str) -> None:
    """The sample many times over, each copy with ids of its own."""
    (scratch / "fhir").mkdir()
    for file in Path(folder).glob("*.ndjson.gz"):
        parts = re.split(rb"(?<=-[0-9a-f]{12})", gzip.decompress(file.read_bytes()))
        with (scratch / "fhir" / file.stem).open("wb") as written:
            written.writelines((b"-%d" % copy).join(parts) for copy in range(int(copies)))
    size = sum(file.stat().st_size for file in (scratch / "fhir").iterdir())
    report(f"{size / 1e6:,.0f} MB of FHIR", scratch / "fhir")


if __name__ == "__main__":
    job = {job.__name__: job for job in (nhamcs, notes, dense, mentions, fhir)}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HKGDB_HOME"] = str(Path(scratch, "workspace"))
        job(Path(scratch), *sys.argv[2:])
