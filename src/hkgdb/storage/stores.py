"""Where the workspace keeps what it stores by name. No numeric library is needed to list it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from hkgdb.core.concepts import GraphKind
from hkgdb.core.errors import NotFoundError
from hkgdb.core.provenance import DatasetProvenance, Provenance
from hkgdb.storage.home import file_name, folder, home, stored_names

SUFFIX = ".hkgdb"


@dataclass(frozen=True)
class Store:
    """The folder of bundles of one kind."""

    what: str
    remedy: str

    def names(self) -> list[str]:
        return stored_names(f"{self.what}s", SUFFIX)

    def place(self, name: str) -> Path:
        """Where to store ``name``."""
        return folder(f"{self.what}s") / (file_name(name) + SUFFIX)

    def find(self, name: str) -> Path:
        """Where ``name`` is stored."""
        path = home() / f"{self.what}s" / (file_name(name) + SUFFIX)
        if not path.exists():
            raise NotFoundError.among(self.what, name, self.names(), self.remedy)
        return path

    def lock(self, name: str) -> AbstractContextManager[object]:
        """To hold from reading ``name`` until its changed form is stored."""
        from filelock import FileLock

        return FileLock(self.place(name).with_suffix(".lock"))


DATASETS = Store("dataset", "Make one with 'hkgdb ingest' or 'hkgdb simulate'.")
GRAPHS = Store("graph", "Make one with 'hkgdb learn', or import one with 'hkgdb load --file'.")
RECOMMENDERS = Store("recommender", "Fit one with 'hkgdb cohort model'.")


@dataclass(frozen=True)
class DatasetManifest:
    disease_names: tuple[str, ...]
    symptom_names: tuple[str, ...]
    provenance: DatasetProvenance
    ungrouped_unit: str | None = None


@dataclass(frozen=True)
class GraphManifest:
    name: str
    kind: GraphKind
    edges: int
    provenance: Provenance


def fits_folder(dataset: str) -> Path:
    """Where a study keeps its graphs of this dataset for the next run."""
    return folder("fits") / file_name(dataset)
