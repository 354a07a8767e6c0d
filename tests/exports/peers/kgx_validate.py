"""``kgx validate`` without the network, run by the Python that has kgx-requirements.txt.

kgx downloads the Biolink Model, its prefix map and a table of predicate mappings. The first two
come from the biolink-model package instead. Validation never reads the third, so it is empty.

Usage: kgx_validate.py REPORT NODES EDGES
"""

import json
import sys
from importlib.resources import files
from types import SimpleNamespace
from unittest.mock import patch

import bmt

model = files("biolink_model")
prefixes = json.loads((model / "prefixmaps/biolink-model-prefix-map.json").read_text())
answers = {
    "predicate_mapping.yaml": SimpleNamespace(text="{}"),
    "context.jsonld": SimpleNamespace(json=lambda: {"@context": prefixes}),
}
bmt.Toolkit.__init__.__defaults__ = (
    str(model / "schema/biolink_model.yaml"),
    "predicate_mapping.yaml",
)


def offline(url, *_, **__):
    return answers.get(url.rpartition("/")[2], SimpleNamespace(json=lambda: {"@context": {}}))


with patch("requests.get", offline):
    from kgx.cli.cli_utils import validate

    report = validate(sys.argv[2:], "tsv", None, None)

with open(sys.argv[1], "w") as out:  # noqa: PTH123
    json.dump(report, out)
