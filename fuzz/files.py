"""A fuzzer's input as files, which last as long as the block."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written(name: str, data: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        yield path


@contextmanager
def written_in_two(first: str, second: str, data: bytes) -> Iterator[tuple[Path, Path]]:
    """A form feed parts the two files."""
    head, _, rest = data.partition(b"\f")
    with written(first, head) as one, written(second, rest) as other:
        yield one, other
