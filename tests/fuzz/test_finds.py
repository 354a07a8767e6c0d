import pytest

from fuzz import FINDS, known_inputs, run_target, target_names


@pytest.mark.parametrize("name", target_names())
def test_no_seed_or_earlier_find_breaks_its_parser(name):
    inputs = known_inputs(name)
    assert inputs
    for data in inputs:
        run_target(name, data)


def test_every_find_has_a_target():
    assert {path.parent.name for path in FINDS.glob("*/*")} <= set(target_names())
