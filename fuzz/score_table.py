"""Scores and features that are read can be fitted, with finite predictions."""

from fuzz.files import written_in_two
from hkgdb.cohorts.taxonomy.explanation import explain
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.score_tables import read_features, read_scores

_FEATURES = b"topic,temporal,text,medication,procedure,additional,condition\n" + (
    b"1,1,0,0,0,0,yes\n2,1,0,0,0,0,no\n3,0,0,0,0,0,1.0\n4,0,0,0,0,0,0\n"
)
SEEDS = [
    b"topic,model,bpref\n1,a,.1\n1,b,.3\n2,a,.2\n2,b,.5\n3,a,0\n3,b,1\n4,a,.7\n\f" + _FEATURES,
    b"qid;form;subset;bpref;relevant\n1;A;all;0,1;3\n2;B;all;0,4;1\n3;A;notes;0,9;2\n\f"
    + _FEATURES,
]


def one_input(data: bytes) -> None:
    with written_in_two("scores.csv", "features.csv", data) as paths:
        scores = read_scores(paths[0])
        features = read_features(paths[1], scores["topic"].unique())
    assert scores["bpref"].between(0, 1).all()
    predictions = explain(scores, features, Origin((), simulated=True)).tables["predictions"]
    assert predictions[["bpref", "bpref_low", "bpref_high"]].stack().between(0, 1).all()
