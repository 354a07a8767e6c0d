"""Notes, and structured rows as text, from any format that has them."""

from collections.abc import Iterator, Mapping

import pandas as pd

from hkgdb.core.documents import documents
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.records.files import Paths
from hkgdb.loaders.records.formats import FORMATS
from hkgdb.loaders.records.recognition import recognise
from hkgdb.loaders.records.request import Options


def iter_documents(
    paths: Paths,
    format: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    notes_only: bool = False,
) -> Iterator[pd.DataFrame]:
    """Batches with the columns of ``core.documents``.

    ``columns`` gives a table's own names for them. ``notes_only`` skips the structured rows of
    OMOP, FHIR and MIMIC.
    """
    for request in recognise(paths, format, Options(Columns(columns or {})), table_format="notes"):
        read = FORMATS[request.format].documents
        if read is None:
            usable = listing(name for name, format in FORMATS.items() if format.documents)
            raise InputError(f"The format {request.format} holds no documents. These do: {usable}.")
        yield from map(documents, read(request, notes_only))
