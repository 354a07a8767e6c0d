"""Against the fits that R's betareg prints."""

import re

import numpy as np
import pandas as pd
import pytest
from patsy import dmatrix
from pytest import approx

from hkgdb.cohorts.taxonomy.beta import Sample, fit_beta, squeezed, statistics

BATCH = "C(batch, Treatment(10))"
# In the order of R's output: the data, the response, and the mean's and the precision's terms.
FITS = [
    ("FoodExpenditure", "food / income", "income + persons", "1"),
    ("GasolineYield", "y", f"{BATCH} + temp", "1"),
    ("ReadingSkills", "accuracy", "dyslexia * iq", "dyslexia + iq"),
    ("GasolineYield", "y", "gravity + pressure + temp10 + temp", "1"),
    ("GasolineYield", "y", f"{BATCH} + temp", "temp"),
]


def printed(text):
    """Equal to the last digit shown."""
    return approx(float(text), abs=0.51 * 10 ** -len(text.partition(".")[2]))


@pytest.mark.parametrize("number", range(len(FITS)))
def test_coefficients_precision_and_log_likelihood(shared_data, number):
    name, response, mean, precision = FITS[number]
    data = pd.read_csv(shared_data / "statistics" / f"{name}.csv").rename(columns={"yield": "y"})
    if "dyslexia" in data:
        data["dyslexia"] = data["dyslexia"].map({"no": -1, "yes": 1})
    responses = data.eval(response).to_numpy()
    designs = (np.asarray(dmatrix(terms, data)) for terms in (mean, precision))
    fit = fit_beta(Sample(*designs, statistics(responses)))

    output = (shared_data / "statistics" / "expected_R_output.txt").read_text()
    output = output.split("Call:")[number + 1]
    rows = re.findall(r"^[(a-z]\S* +(-?\d+\.\d+) +(\d+\.\d+) ", output, re.MULTILINE)
    estimates = fit.parameters.tolist()
    if precision == "1":
        estimates[-1] = np.exp(estimates[-1])
    assert estimates == [printed(estimate) for estimate, _ in rows]
    assert fit.log_likelihood == printed(re.search(r"Log-likelihood: +(\S+)", output)[1])
    if "hessian = TRUE" in output:
        errors = np.sqrt(np.diag(np.linalg.inv(fit.information)))
        assert errors.tolist() == [printed(error) for _, error in rows]


def test_the_squeeze():
    assert squeezed(np.array([0, 1, 0.5, 0.25])).tolist() == [0.125, 0.875, 0.5, 0.3125]
