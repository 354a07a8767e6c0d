import pytest

from benchmarks import scale
from benchmarks.page import Table
from benchmarks.timing import Cost

TABLE = Table("times", ["Job", "Small", "Large"])
AROUND = "# Title\n\n<!-- times: start -->\n{}<!-- times: end -->\n\n| Another | table |\n"


@pytest.fixture
def page(tmp_path):
    (path := tmp_path / "page.md").write_text(AROUND.format(""), "utf-8")
    TABLE.update(path, "Two cores.", {"Job": "a", "Small": "1 s", "Large": "2 s"})
    TABLE.update(path, "Two cores.", {"Job": "b", "Small": "3 × 4"})
    return path


def rows(page):
    return [line for line in page.read_text("utf-8").splitlines() if line.startswith("| ")][1:-1]


def test_an_update_keeps_other_rows_and_cells_and_the_text_around(page):
    TABLE.update(page, "Two cores.", {"Job": "a", "Large": "5 s"})
    assert page.read_text("utf-8") == AROUND.format(
        "Two cores.\n\n| Job | Small | Large |\n|---|---|---|\n"
        "| a | 1 s | 5 s |\n| b | 3 × 4 |  |\n\n"
    )


def test_figures_of_another_machine_do_not_stay_under_this_ones_name(page):
    TABLE.update(page, "Two cores. Or four.", {"Job": "b", "Large": "1 s"})
    assert rows(page) == ["| b |  | 1 s |"]


def test_rows_follow_the_order_and_those_outside_it_go(page):
    TABLE.update(page, "Two cores.", {"Job": "c"}, order=[("c",), ("unrun",), ("a",)])
    assert rows(page) == ["| c |  |  |", "| a | 1 s | 2 s |"]


def test_a_job_over_four_gigabytes_is_recorded_and_fails_the_run(tmp_path, monkeypatch):
    costs = [("lean", Cost(1, 3999)), ("greedy", Cost(20, 4100))]
    monkeypatch.setattr(scale, "costs", lambda *_: costs)
    page = tmp_path / "new.md"
    with pytest.raises(SystemExit, match=r"Over 4.0 GB: greedy \(1/10\)$"):
        scale.main([str(tmp_path), "--only", "records", "--share", "0.1", "--page", str(page)])
    assert "| greedy |  | 20 s, 4.1 GB |  |" in page.read_text("utf-8")
