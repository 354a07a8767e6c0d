"""Arrow's quick path and the strict reader give the same rows, wherever the blocks are cut."""

from pathlib import Path
from unittest.mock import patch

from fuzz.files import written
from hkgdb.core.errors import InputError
from hkgdb.loaders.tables import delimited
from hkgdb.loaders.tables.reading import read_table

SEEDS = [
    b'a,b\n1,"x, ""y""\nz"\n2,\n',
    b"\xef\xbb\xbfTitle\r\n\r\na; b\r\n1; 0,5\r\n---;---\r\na;b\r\n3\r\n",
    b"a\tb\r1\t5\" tall\r'=2\t\xc3\xa9\r",
    b'a,text\n1,  x\n2, "y, z"\n',
    b"| a | b |\n|---|---|\n| 1 | 2 |\n",
]


def one_input(data: bytes) -> None:
    with written("table.csv", data) as path:
        with patch.object(delimited._Body, "_regular_batches", _none_regular):
            strict = _outcome(path)
        assert _outcome(path) == strict
        with patch.object(delimited, "BLOCK_BYTES", 16 + len(data) // 3):
            assert _outcome(path) == strict


def _none_regular(body):
    yield from ()
    return 0


def _outcome(path: Path) -> object:
    try:
        table = read_table(path, ["a"], ["text"], others=True)
    except InputError:
        return "refused"
    return [(table.line(row), *cells) for row, *cells in table.frame.itertuples()]
