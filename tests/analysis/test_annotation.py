import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hkgdb
from tests.analysis.populations import records_of

SIZE = 14


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(
    diseases=arrays(bool, (3, SIZE)),
    symptoms=arrays(bool, (2, SIZE)),
    copies=st.sampled_from([1, 20]),
    details=st.sampled_from([{}, {"patient_id": "one"}, {"age": 40, "sex": "female"}]),
)
def test_any_records_give_ordered_intervals_and_probabilities(diseases, symptoms, copies, details):
    assume(diseases.any() and symptoms.any())
    records = records_of(
        dict(zip("abc", np.tile(diseases, copies), strict=True)),
        dict(zip(["x1", "y1"], np.tile(symptoms, copies), strict=True)),
        **details,
    )
    graph = hkgdb.learn(records, name="any", min_disease_records=1, min_symptom_records=1)
    bounds = graph.edges[["ci_low", "importance", "ci_high"]].to_numpy()
    assert (np.diff(bounds, prepend=0, append=1) >= 0).all()
    assert graph.edges["q_value"].between(graph.edges["p_value"] - 1e-12, 1).all()
    for one in hkgdb.diagnose(graph.symptoms["name"][0], graph="any").diseases:
        assert np.isfinite(one.score)
        assert one.probability is None or 0 <= one.probability <= 1
