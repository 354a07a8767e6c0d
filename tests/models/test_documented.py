import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["models.md", "simulation.md"])
def test_the_python_examples_run(page, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Starting workers would take most of the time.
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["model"].importances_.any()
