"""The time and peak memory of whole ``simulate`` and ``learn`` commands, on simulated records.

python -m benchmarks.models_commands [MODEL ...] [--notes]
"""

import argparse
import os
import sys
import tempfile

from benchmarks.timing import process_cost

NOTES = ["--records", 7_401_040, "--patients", 140_446]


def report(*arguments: object) -> None:
    cost = process_cost([sys.executable, "-m", "hkgdb", *arguments])
    print("hkgdb", *arguments, f": {cost.seconds:.3g} s, {cost.megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["noisy_or"])
    parser.add_argument("--notes", action="store_true", help="7,401,040 records, not 273,174")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["HKGDB_HOME"] = home
        report("simulate", *(NOTES if options.notes else []))
        for model in options.models:
            report("learn", "--dataset", "sim", "--model", model, "--scores-only")


if __name__ == "__main__":
    main()
