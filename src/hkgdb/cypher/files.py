"""The text of the package's ``.cypher`` files."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def statement(name: str) -> str:
    """The statement in the file of this name, such as ``queries/symptoms``."""
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
