"""``python -m fuzz [NAME...] --seconds N`` runs atheris, and writes its finds to ``finds/NAME``."""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import hkgdb
from fuzz import FINDS, is_compiled, known_inputs, run_target, target_names

MAX_INPUT_BYTES = 4096
HANG_SECONDS = 30


def fuzz(name: str, corpus: Path, seconds: int) -> None:
    """libFuzzer ends the process, so each target has one of its own."""
    import atheris

    logging.disable()
    # The hook stays on while the known inputs run, since hkgdb imports many parts on first use.
    compiled = kernel_modules() if is_compiled(name) else []
    with atheris.instrument_imports(["hkgdb"], compiled, enable_loader_override=False):
        for number, data in enumerate(known_inputs(name)):
            (corpus / str(number)).write_bytes(data)
            run_target(name, data)
    (FINDS / name).mkdir(parents=True, exist_ok=True)
    options = {
        "artifact_prefix": f"{FINDS / name}{os.sep}",
        "max_len": MAX_INPUT_BYTES,
        "max_total_time": seconds,
        "print_final_stats": 1,
        "timeout": HANG_SECONDS,
        "verbosity": 0,
    }
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([name, str(corpus), *flags], partial(run_target, name))
    atheris.Fuzz()


def kernel_modules() -> list[str]:
    """Numba cannot compile what atheris has instrumented."""
    source = Path(hkgdb.__file__).parent
    files = (file for file in source.rglob("*.py") if b"@kernel" in file.read_bytes())
    return [".".join(file.relative_to(source.parent).with_suffix("").parts) for file in files]


def numba_settings(name: str) -> dict[str, str]:
    """Kernels run as Python, where the fuzzer sees them, or compiled with bounds checks."""
    if not is_compiled(name):
        return {"NUMBA_DISABLE_JIT": "1"}
    return {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(FINDS.with_name("__pycache__"))}


def breaks(name: str, seconds: int) -> bool:
    """Fuzz one target."""
    print(f"Fuzzing {name}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        places = {"HKGDB_HOME": str(Path(scratch, "workspace")), "TMPDIR": scratch}
        command = [sys.executable, "-m", "fuzz", name, f"--seconds={seconds}", f"--corpus={corpus}"]
        environment = {**numba_settings(name), **os.environ, **places}
        return subprocess.run(command, env=environment).returncode != 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all of: {', '.join(target_names())}")
    parser.add_argument("--seconds", type=int, default=30, help="for each target")
    parser.add_argument("--corpus", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.corpus:
        fuzz(given.names[0], given.corpus, given.seconds)
    elif broken := [name for name in given.names or target_names() if breaks(name, given.seconds)]:
        sys.exit(f"Broken: {', '.join(broken)}")


if __name__ == "__main__":
    main()
