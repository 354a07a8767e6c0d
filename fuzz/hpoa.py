"""HPO's annotations of diseases."""

from fuzz.graph_files import check_import

SEEDS = [
    b"OMIM:1\tGout\t\tHP:0001945\t1/2\tP\nORPHA:2\tflu\tNOT\tHP:1\t\tP\nOMIM:1\tgout\t\tHP:2\t0%\tI\n",
    b"OMIM:1\tGout\tNOT\tHP:1\t\tP\n",
]
_HEADER = b"#version: 1\ndatabase_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect\n"


def one_input(data: bytes) -> None:
    check_import("phenotype.hpoa", _HEADER + data)
