"""A new installation: how long it takes, how large it is, and what its first commands wait for.

python -m benchmarks.first_use
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.page import duration, size
from benchmarks.timing import process_cost

NOTES = "patient_id,text\n7,Wheezing for a week. Denies fever.\n8,Asthma on albuterol.\n"
COMMANDS = (
    "extract notes.csv --out mentions.csv",
    "cohort index notes.csv --index notes",
    "cohort search asthma --index notes",
    "cohort select asthma --index notes",
    "ingest notes.csv --dataset notes",
    "diagnose wheezing",
)


def main() -> None:
    checkout = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("notes.csv").write_text(NOTES, encoding="utf-8")
        env = {name: os.environ[name] for name in os.environ.keys() - {"PYTHONPATH"}}
        subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
        python = Path(scratch, "venv", "bin", "python")
        seconds = process_cost([python, "-m", "pip", "install", checkout], env).seconds
        files = (file for file in Path("venv").rglob("*") if file.is_file())
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        print(f"pip install: {duration(seconds)}, {size(megabytes)}")
        for name in ("HKGDB_HOME", "HKGDB_CACHE", "NUMBA_CACHE_DIR"):
            env[name] = str(Path(scratch, name))
        for command in COMMANDS:
            cost = process_cost([python, "-m", "hkgdb", *command.split()], env)
            made = [*Path("NUMBA_CACHE_DIR").rglob("*.kernel")]
            print(f"{command}: {duration(cost.seconds)}, {len(made)} kernels compiled")
            shutil.rmtree("NUMBA_CACHE_DIR", ignore_errors=True)
        os.chdir(checkout)


if __name__ == "__main__":
    main()
