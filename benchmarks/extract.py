"""Speed and memory of extraction: python -m benchmarks.extract FOLDER [--peers PYTHON] [--memory]

FOLDER holds mtsamples_unique.csv.gz and terms_1000.txt. PYTHON is the interpreter of an
environment with negspacy and medspacy.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import compare, process_cost
from hkgdb.loaders.terms import read_terms
from hkgdb.text.extractor import Extractor

PEERS = ("negspacy", "medspacy")
SAMPLE_STEP = 8
SIZES = (100_000, 1_000_000)


def ask_peer(python: Path, peer: str, job: dict) -> dict | list:
    # -P keeps this folder, whose files are named for their topics, off the peer's import path.
    command = [python, "-P", Path(__file__).with_name("extract_peers.py"), peer]
    done = subprocess.run(
        command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)


def one_core(texts: list[str], terms: Path, peers: Path | None) -> None:
    """Processor time from Python strings, with each tool's terms and rules already loaded."""
    listed = read_terms(terms)
    extractor = Extractor(listed)
    sample = texts[::SAMPLE_STEP]
    for notes in (texts, sample):
        mentions = len(extractor.mentions(notes).text)
        runs = timeit.repeat(partial(extractor.mentions, notes), timer=time.process_time, number=1)
        ours = np.median(runs)
        _print_speed("hkgdb", notes, ours, mentions)
    for peer in PEERS if peers else ():
        theirs = ask_peer(peers, peer, {"terms": [term.text for term in listed], "texts": sample})
        _print_speed(peer, sample, theirs["seconds"], theirs["mentions"])
        compare("one core", ours, peer, theirs["seconds"])


def _print_speed(tool: str, notes: list[str], elapsed: float, mentions: int) -> None:
    megabytes = sum(len(note.encode()) for note in notes) / 1e6
    speed = f"{megabytes / elapsed:.3g} MB/s"
    print(f"{tool}: {len(notes):,} notes, {megabytes:.2f} MB, {mentions:,} mentions, {speed}")


def whole_command(texts: list[str], terms: Path) -> None:
    """The notes, repeated under new ids, from CSV to CSV."""
    notes = pa.array(texts)
    schema = pa.schema({"note_id": pa.int64(), "text": pa.string()})
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder, "notes.csv"), Path(folder, "mentions.csv")
            with pyarrow.csv.CSVWriter(source, schema) as writer:
                for first in range(0, size, len(notes)):
                    ids = np.arange(first, min(first + len(notes), size))
                    writer.write_table(pa.table([ids, notes[: len(ids)]], schema=schema))
            command = [sys.executable, "-m", "hkgdb", "extract", source, "--terms", terms]
            cost = process_cost([*command, "--out", out])
            job = f"{size:,} notes, {source.stat().st_size / 1e6:,.0f} MB"
            print(f"{job}: {cost.seconds:.1f} s, peak {cost.megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--memory", action="store_true", help="needs 6 GB of temporary files")
    options = parser.parse_args()
    texts = pd.read_csv(options.folder / "mtsamples_unique.csv.gz")["text"].tolist()
    terms = options.folder / "terms_1000.txt"
    one_core(texts, terms, options.peers)
    if options.memory:
        whole_command(texts, terms)


if __name__ == "__main__":
    main()
