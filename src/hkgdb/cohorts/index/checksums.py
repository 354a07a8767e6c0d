"""Mapped files whose bytes are checked before anything reads them.

Kernels check no bounds, so a changed byte could crash them or change a ranking unnoticed. Each
block has its own checksum and is checked once, so a search pays only for what it reads.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from hkgdb.cohorts.index.catalog import damaged

BLOCK_BYTES = 1 << 16
_DIGEST_BYTES = 8


class Blocks(NamedTuple):
    """Block ``i`` of a file is the bytes from ``bounds[i]`` up to ``bounds[i + 1]``."""

    bounds: list[int]
    checksums: list[int]

    @classmethod
    def of(cls, contents: pa.Buffer, starts: Sequence[int]) -> "Blocks":
        bounds, view = [*starts, len(contents)], memoryview(contents)
        return cls(bounds, [xxh3_64_intdigest(view[start:end]) for start, end in pairwise(bounds)])


class CheckedFile:
    def __init__(self, path: Path, contents: pa.Buffer, blocks: Blocks) -> None:
        if len(contents) != blocks.bounds[-1]:
            raise damaged(path)
        self.contents, self._view = contents, memoryview(contents)
        self._path, self._bounds, self._checksums = path, blocks.bounds, blocks.checksums
        self._sound = bytearray(len(blocks.checksums))

    def check_block(self, number: int) -> None:
        """A negative number counts from the end."""
        number %= len(self._sound)
        if not self._sound[number]:
            block = self._view[self._bounds[number] : self._bounds[number + 1]]
            if xxh3_64_intdigest(block) != self._checksums[number]:
                raise damaged(self._path)
            self._sound[number] = True

    def check_bytes(self, start: int, end: int) -> None:
        number, stop = bisect_right(self._bounds, start) - 1, bisect_left(self._bounds, end)
        while start < end and (number := self._sound.find(0, number, stop)) >= 0:
            self.check_block(number)


def sealed(body: bytes | pa.Buffer, seed: int = 0) -> bytes:
    """The contents of a file that starts with its own checksum."""
    return xxh3_64_digest(body, seed) + memoryview(body)


def unsealed(contents: bytes | memoryview, seed: int = 0) -> memoryview:
    body = memoryview(contents)[_DIGEST_BYTES:]
    if bytes(contents[:_DIGEST_BYTES]) != xxh3_64_digest(body, seed):
        raise ValueError("The checksum does not match.")
    return body


def packed(blocks: Mapping[str, Blocks]) -> bytes:
    return sealed(msgspec.msgpack.encode(blocks))


def read_checksums(path: Path) -> dict[str, Blocks] | None:
    try:
        return msgspec.msgpack.decode(unsealed(path.read_bytes()), type=dict[str, Blocks])
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise damaged(path) from error
