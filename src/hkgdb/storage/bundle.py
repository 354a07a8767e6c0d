"""The stored form of a dataset or graph: one zip of Parquet tables and a JSON manifest."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from hkgdb.core.errors import DamagedError
from hkgdb.storage.files import replacing
from hkgdb.storage.format_versions import check_format_version

if TYPE_CHECKING:  # Reading a manifest does not wait for Arrow.
    import pyarrow as pa

FORMAT_VERSION = 1
_MANIFEST = "manifest.json"
# All that zipfile, msgspec and Arrow raise for bytes that make no sense.
_DAMAGE = (
    zipfile.BadZipFile,
    msgspec.MsgspecError,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)

Manifest = TypeVar("Manifest")
TableReader = Callable[[str], "pa.Table"]


def write_bundle(
    path: Path, manifest: object, tables: Mapping[str, "pa.Table"], each: Callable[..., Any] = map
) -> None:
    """Replace the bundle at ``path``, all or nothing. ``each`` may encode the tables at once."""
    header = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(manifest, enc_hook=listed)}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as bundle:
        bundle.writestr(zipfile.ZipInfo(_MANIFEST), msgspec.json.encode(header))
        for name, content in zip(tables, each(_parquet, tables.values()), strict=True):
            bundle.writestr(zipfile.ZipInfo(f"{name}.parquet"), content)


def _parquet(table: "pa.Table") -> memoryview:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink, coded = pa.BufferOutputStream(), _repeating(table)
    pq.write_table(table, sink, compression="zstd", write_statistics=False, use_dictionary=coded)
    return memoryview(sink.getvalue())


def _repeating(table: "pa.Table") -> list[str]:
    """Parquet's paths of the columns that are worth a dictionary, which ids and scores are not."""
    kept = (one for one in table.schema if one.type != "double" and not one.name.endswith("_id"))
    return [one.name + ".list.element" * bool(one.type.num_fields) for one in kept]


def read_manifest(path: Path, shape: type[Manifest]) -> Manifest:
    """The manifest alone, which is quick at any size."""
    with _opened(path, shape) as (manifest, _):
        return manifest


def read_bundle(path: Path, shape: type[Manifest]) -> tuple[Manifest, dict[str, "pa.Table"]]:
    """The manifest and every table, with their checksums verified."""
    with _opened(path, shape) as (manifest, bundle):
        names = [Path(member).stem for member in bundle.namelist() if member != _MANIFEST]
        return manifest, {name: _table(bundle, name) for name in names}


@contextmanager
def open_bundle(path: Path, shape: type[Manifest]) -> Iterator[tuple[Manifest, TableReader]]:
    """The manifest, and a call that reads and verifies one table."""
    with _opened(path, shape) as (manifest, bundle):
        yield manifest, partial(_table, bundle)


def _table(bundle: zipfile.ZipFile, name: str) -> "pa.Table":
    import pyarrow as pa
    from pyarrow._parquet import ParquetReader  # pyarrow.parquet also loads every cloud's client.

    reader = ParquetReader()
    reader.open(pa.BufferReader(bundle.read(f"{name}.parquet")))
    return reader.read_all()


@contextmanager
def _opened(path: Path, shape: type[Manifest]) -> Iterator[tuple[Manifest, zipfile.ZipFile]]:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as bundle:
                _check_directory(bundle)
                header = msgspec.json.decode(bundle.read(_MANIFEST))
                check_format_version(path, header["format_version"], FORMAT_VERSION)
                yield msgspec.convert(header, shape), bundle
        except _DAMAGE as error:
            raise DamagedError(
                f"{path} is damaged ({error}). Restore it from a backup, or make it again."
            ) from error


def _check_directory(bundle: zipfile.ZipFile) -> None:
    """No checksum covers a zip's directory. Ours has no comments, behind which damage could hide
    a table, and no compression, which could hide a bomb."""
    for member in bundle.infolist():
        if member.comment or member.compress_type != zipfile.ZIP_STORED:
            raise zipfile.BadZipFile("its list of tables is not as hkgdb writes it")


def listed(array: Any) -> object:
    """A NumPy scalar or array, such as one among a model's settings, as Python values."""
    return array.tolist()
