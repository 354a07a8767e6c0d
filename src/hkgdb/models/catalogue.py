"""The models by name. Each is imported when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hkgdb.core.errors import NotFoundError

if TYPE_CHECKING:
    from hkgdb.models.estimator import Estimator

_CLASSES = {
    "noisy_or": "hkgdb.models.noisy_or:NoisyOr",
    "pooled_noisy_or": "hkgdb.models.pooled_noisy_or:PooledNoisyOr",
    "naive_bayes": "hkgdb.models.naive_bayes:NaiveBayes",
    "logistic": "hkgdb.models.logistic:Logistic",
    "causal_logistic": "hkgdb.models.causal_logistic:CausalLogistic",
    "causal_forest": "hkgdb.models.causal_forest:CausalForest",
    "causal_naive_bayes": "hkgdb.models.causal_naive_bayes:CausalNaiveBayes",
    "frequency": "hkgdb.models.frequency:Frequency",
}
MODELS = tuple(_CLASSES)

MIN_DISEASE_RECORDS = 100
MIN_SYMPTOM_RECORDS = 10


def make_estimator(name: str, seed: int = 0) -> "Estimator":
    """The model of this name with the paper's settings. ``Noisy-OR`` is ``noisy_or`` too."""
    key = "_".join(name.lower().replace("-", " ").split())
    if key not in _CLASSES:
        raise NotFoundError.among("model", name, MODELS)
    estimator = resolve_name(_CLASSES[key])()
    return estimator.set_params(seed=seed) if "seed" in estimator.get_params() else estimator
