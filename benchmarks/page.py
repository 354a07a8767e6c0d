"""The tables of docs/performance.md, each between two markers, and how figures are written."""

import platform
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import loky
import psutil

import hkgdb

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"

Key = tuple[str, ...]
Row = Mapping[str, str]


@dataclass(frozen=True)
class Table:
    """The first ``keys`` columns tell its rows apart."""

    name: str
    columns: Sequence[str]
    keys: int = 1

    def update(self, page: Path, caption: str, row: Row, order: Sequence[Key] = ()) -> None:
        """Put these cells into the page. The other cells stay, if the caption is still theirs.

        With an ``order``, rows follow it, and those that it lacks go.
        """
        start, end = f"<!-- {self.name}: start -->\n", f"<!-- {self.name}: end -->\n"
        text = page.read_text("utf-8") if page.exists() else start + end
        if start not in text:
            text += f"\n{start}{end}"
        before, rest = text.split(start)
        old, after = rest.split(end)
        rows = self._read(old) if caption in old.splitlines() else {}
        rows[self._key(row)] = {**rows.get(self._key(row), {}), **row}
        kept = [rows[key] for key in order or rows if key in rows]
        page.write_text(f"{before}{start}{caption}\n\n{self._write(kept)}\n{end}{after}", "utf-8")

    def _key(self, row: Row) -> Key:
        return tuple(row[column] for column in self.columns[: self.keys])

    def _read(self, text: str) -> dict[Key, Row]:
        lines = [line[1:-1].split("|") for line in text.splitlines() if line.startswith("|")]
        rows = [
            dict(zip(map(str.strip, lines[0]), map(str.strip, cells), strict=True))
            for cells in lines[2:]
        ]
        return {self._key(row): row for row in rows}

    def _write(self, rows: Sequence[Row]) -> str:
        cells = [self.columns, *([row.get(name, "") for name in self.columns] for row in rows)]
        header, *body = (f"| {' | '.join(line)} |\n" for line in cells)
        return "".join([header, "|---" * len(self.columns) + "|\n", *body])


def caption(packages: Sequence[str]) -> str:
    """The hardware and versions that figures belong to."""
    memory = psutil.virtual_memory().total / 2**30
    versions = "".join(f", {name} {version(name)}" for name in packages)
    return (
        f"{loky.cpu_count()} cores ({_processor()}), {memory:.0f} GB, {platform.system()}. "
        f"Python {platform.python_version()}, hkgdb {hkgdb.__version__}{versions}."
    )


def _processor() -> str:
    """``platform`` has no model name on Linux."""
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text())
    return named[1] if named else platform.processor() or platform.machine()


def rounded(number: float) -> str:
    """To two digits, which is all that repeats from one run to the next.

    >>> [rounded(number) for number in (0.0456, 0.996, 3, 12.3, 5678)]
    ['0.046', '1.0', '3.0', '12', '5,700']
    """
    short = float(f"{number:.2g}")
    return f"{short:,.0f}" if short >= 10 else f"{short:#.2g}"


def duration(seconds: float) -> str:
    return f"{rounded(seconds * 1000)} ms" if seconds < 0.0995 else f"{rounded(seconds)} s"


def size(megabytes: float) -> str:
    return f"{rounded(megabytes)} MB" if megabytes < 995 else f"{rounded(megabytes / 1000)} GB"
