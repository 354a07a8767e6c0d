"""The choices that make a run. Nothing numeric is imported, so the command line can list them."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from hkgdb.core.errors import InputError

FORMS = ("A", "B", "C")
SUBSETS = ("notes", "all")
AGGREGATES = ("sum", "max")
GRID_MODELS = ("bm25", "dfr", "lm_dirichlet", "tfidf")
ENHANCED = "enhanced"
MODELS = (ENHANCED, *GRID_MODELS, "dfr_g_l_h2")
DEFAULT_GRAPHS = ("noisy_or_ed", "starter")


class Run(NamedTuple):
    """One way to search for every topic. Its file is ``<name>.run``."""

    form: str
    subset: str
    aggregate: str
    model: str

    @property
    def name(self) -> str:
        return ".".join(self)


GRID = tuple(Run(*choices) for choices in product(FORMS, SUBSETS, AGGREGATES, GRID_MODELS))


def choose(option: str, value: str, choices: Sequence[str]) -> str:
    """The choice that ``value`` spells, in any letter case and with - for _."""
    if (spelt := value.strip().lower().replace("-", "_")) not in choices:
        raise InputError(f"--{option} is {value!r}. Give one of: {', '.join(choices)}.")
    return spelt
