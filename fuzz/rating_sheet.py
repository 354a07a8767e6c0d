"""A taxonomy and ratings that are read can be summed up, with no kappa above 1."""

from fuzz.files import written_in_two
from hkgdb.cohorts.taxonomy.ratings import summarise_ratings
from hkgdb.cohorts.taxonomy.sheets import read_ratings, read_taxonomy

_TAXONOMY = b"characteristic,features\nDrug,medication\nLab,procedure additional\nAge,\n\f"
SEEDS = [
    _TAXONOMY + b"rater,topic,characteristic,applies\na,1,Drug,1\nb,1,drug,no\nb,1,Lab,x\n",
    _TAXONOMY + b"rater;qid;characteristic;answer\na;1;Age;x\na;1;Lab;\nb;1;Age;1,0\nb;2;Lab;\n",
]


def one_input(data: bytes) -> None:
    with written_in_two("taxonomy.csv", "sheet.csv", data) as paths:
        taxonomy = read_taxonomy(paths[0])
        ratings = read_ratings(paths[1:], taxonomy)
    agreement = summarise_ratings(ratings, taxonomy)
    assert agreement.counts["chosen"].sum() == ratings["applies"].sum()
    assert sorted(agreement.features["topic"]) == sorted(set(ratings["topic"]))
    assert not (agreement.kappa["kappa"] > 1 + 1e-9).any()
