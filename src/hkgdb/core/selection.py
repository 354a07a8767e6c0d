"""Which of a graph's edges count as its answer."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from hkgdb.core.errors import InputError

# As in Chen et al.: the edges per disease that F1 counts, and the symptom that no score covers.
DEFAULT_TOP_K = 25
UNSCORED_SYMPTOM = "pain"


@dataclass(frozen=True)
class Selection:
    """At most one rule. With none, each command applies its own default.

    top_k:
        The most important edges of each disease; ties go by symptom name.
    threshold:
        Edges of at least this importance.
    match_reference:
        As many edges per disease as the reference has.
    fdr:
        Edges whose ``q_value``, the false-discovery-adjusted p-value, is at most this.
    """

    top_k: int | None = None
    threshold: float | None = None
    match_reference: bool = False
    fdr: float | None = None

    def __post_init__(self) -> None:
        if len(self.rules) > 1:
            options = " and ".join("--" + rule.replace("_", "-") for rule in self.rules)
            raise InputError(f"{options} each choose the edges. Give one of them.")
        if self.top_k is not None and self.top_k < 1:
            raise InputError(f"--top-k is {self.top_k}. Give 1 or more.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"--threshold is {self.threshold}. Give a finite number.")
        if self.fdr is not None and not 0 < self.fdr <= 1:
            raise InputError(f"--fdr is {self.fdr}. Give a rate above 0 and up to 1, such as 0.05.")

    @property
    def rules(self) -> dict[str, float]:
        """The rule that is set, by name; empty if there is none."""
        return {k: v for k, v in vars(self).items() if v is not None and v is not False}


def check_selection(
    graph: str, selection: Selection, columns: Collection[str], scored: bool
) -> None:
    """Refuse a rule that needs what the graph's edges lack."""
    if selection.threshold is not None and not scored:
        raise InputError(f"The edges of {graph!r} have no importance. Leave out --threshold.")
    if selection.fdr is not None and "q_value" not in columns:
        raise InputError(
            f"The edges of {graph!r} have no q_value. Learn the graph with uncertainty "
            "(see 'hkgdb learn --help'), or choose edges with --top-k or --threshold."
        )
