"""Noisy-OR by SciPy's L-BFGS-B, one symptom at a time. The tests use it as an oracle too."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from threadpoolctl import threadpool_limits

from benchmarks.timing import timed


def noisy_or_loss(t: np.ndarray, having: csr_array, without: np.ndarray) -> tuple[float, Any]:
    """The negative log-likelihood and its gradient in t = -log f, with the leak first."""
    p = -np.expm1(-(having @ t))
    return without @ t - np.log(p).sum(), without - ((1 - p) / p) @ having


def with_leak(diseases: csr_array) -> csr_array:
    return csr_array(hstack([np.ones((diseases.shape[0], 1)), diseases], format="csr"))


def noisy_or(
    having: csr_array, totals: np.ndarray, ftol: float = 1e-13, scaled: bool = True
) -> tuple[Any, float]:
    """L-BFGS-B on the records with the symptom; the rest enter as counts. Returns t and the loss.

    ``scaled`` measures each t in its rough standard errors, which saves most of the iterations.
    """
    counts = having.sum(axis=0)
    scale = np.sqrt(counts + 1) / np.maximum(totals, 1) if scaled else np.ones(len(totals))

    def loss(z: np.ndarray) -> tuple[float, Any]:
        value, gradient = noisy_or_loss(z * scale, having, totals - counts)
        return value, gradient * scale

    start = 0.5 * counts / np.maximum(totals, 1) / scale
    bounds = [(1e-12 / scale[0], None)] + [(0, None)] * (len(totals) - 1)
    options = {"ftol": ftol, "gtol": 1e-8, "maxiter": 20_000, "maxfun": 40_000}
    fit = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return fit.x * scale, fit.fun


def learn(sample: str, rescaled: str) -> dict[str, Any]:
    """The importances of the sampled symptoms."""
    diseases, symptoms = pickle.loads(Path(sample).read_bytes())
    causes = with_leak(diseases)
    totals = causes.sum(axis=0)
    having = [causes[column.nonzero()[0]] for column in symptoms]
    with threadpool_limits(1):
        seconds, fits = timed(
            lambda: [noisy_or(h, totals, 1e-11, rescaled == "True") for h in having]
        )
    return {"sampled_seconds": seconds, "importances": [list(-np.expm1(-t[1:])) for t, _ in fits]}
