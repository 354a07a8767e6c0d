import runpy
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hkgdb.api.graphs import BUILT_IN_GRAPHS, get_graph
from hkgdb.storage.graphs import read_graph_file

SCRIPT = Path(__file__).parents[1] / "scripts" / "rebuild_builtin.py"
RECORDS = {
    "noisy_or_ed": 128_076,
    "noisy_or_office": 446_542,
    "us_visits": 574_618,
    "rare_diseases": 8_237,
}


def undated(provenance):
    """The dataset's settings hold the vocabulary's digest, which any new wording changes."""
    dataset = provenance.dataset and replace(provenance.dataset, created="", settings={})
    return replace(provenance, created="", dataset=dataset)


def test_the_built_in_graphs_are_what_the_script_gives_today(shared_data, tmp_path):
    runpy.run_path(SCRIPT)["main"](shared_data, tmp_path)
    for name, records in RECORDS.items():
        shipped, rebuilt = get_graph(name), read_graph_file(tmp_path / f"{name}.hkgdb")
        assert shipped.provenance.records == records
        assert undated(shipped.provenance) == undated(rebuilt.provenance)
        for table in ("diseases", "symptoms", "links", "comorbidities", "calibration"):
            tables = (getattr(graph, table) for graph in (shipped, rebuilt))
            pd.testing.assert_frame_equal(*tables, atol=1e-4)
        # Another processor may order two scores differently that differ in the last digit.
        edges = [
            graph.edges.drop(columns="rank").set_index(["disease", "symptom"])
            for graph in (shipped, rebuilt)
        ]
        pd.testing.assert_frame_equal(*edges, check_like=True, atol=1e-6)


def test_they_are_public_and_say_whose_data_they_rest_on():
    for name in BUILT_IN_GRAPHS:
        origin = get_graph(name).provenance
        assert origin.terms
        assert not origin.private


def test_us_visits_goes_down_to_diseases_with_ten_records():
    records = get_graph("us_visits").diseases["records"]
    assert (len(records) >= 600, records.min()) == (True, 10)


def test_starter_knows_who_gets_a_disease():
    starter = get_graph("starter")
    ratios = starter.calibration.set_axis(starter.diseases["name"])
    ectopic = ratios.loc["ectopic pregnancy"]
    assert ectopic.index[ectopic < 0].tolist() == [
        "from age 0",
        "from age 2",
        "from age 65",
        "sex male",
    ]
    assert not ratios.loc["influenza"].any()
