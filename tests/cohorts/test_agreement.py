from math import isnan

import pandas as pd
from pytest import approx

from hkgdb.cohorts.agreement import fleiss_kappa


def test_fleiss_own_diagnoses(shared_data):
    diagnoses = pd.read_csv(shared_data / "statistics" / "fleiss_1971.csv")
    assert fleiss_kappa(diagnoses) == approx(0.43024452, abs=5e-9)


def test_an_item_with_one_rating_is_left_out():
    both = [["a", "a"], ["b", "b"], ["a", "b"]]
    assert fleiss_kappa([*both, ["b", None]]) == fleiss_kappa(both) == approx(1 / 3)


def test_kappa_is_undefined_without_variation_or_pairs():
    assert isnan(fleiss_kappa([[1, 1], [1, 1]]))
    assert isnan(fleiss_kappa([[1], [0]]))
    assert isnan(fleiss_kappa(pd.DataFrame(columns=["one", "other"])))
