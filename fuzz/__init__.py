"""Fuzz targets: one module for each parser, with ``SEEDS`` and ``one_input(data)``.

``one_input`` may raise ``HkgdbError``. Anything else is a find.
"""

import importlib
import pkgutil
from contextlib import suppress
from pathlib import Path

FINDS = Path(__file__).with_name("finds")


def target_names() -> list[str]:
    """The modules that define ``one_input``."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return [name for name in names if "\ndef one_input(" in _source(name)]


def is_compiled(name: str) -> bool:
    """A target says ``COMPILED = True`` if its kernels cannot run as plain Python."""
    return "\nCOMPILED = True" in _source(name)


def run_target(name: str, data: bytes) -> None:
    """Give one input to a target."""
    from hkgdb.core.errors import HkgdbError

    with suppress(HkgdbError):
        importlib.import_module(f"{__name__}.{name}").one_input(data)


def known_inputs(name: str) -> list[bytes]:
    """A target's seeds, and every input that once broke it."""
    seeds = importlib.import_module(f"{__name__}.{name}").SEEDS
    return [*seeds, *(path.read_bytes() for path in sorted((FINDS / name).glob("*")))]


def _source(name: str) -> str:
    return Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8")
