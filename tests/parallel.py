"""The whole suite runs in several processes, each of which takes whole files."""

import os

import pytest
from xdist.scheduler import LoadFileScheduling

# Files are sorted by the costly fixtures that they use. Workers take them from both ends, so that
# on two cores each server starts in one worker, and the quick files in the middle even things out.
FIRST = {"local_server", "neo4j_address"}
LAST = {"chromium", "cluster", "forked", "s3_settings"}
LONGEST = "test_examples.py"  # If it began late, the other workers would wait for it.


class FromBothEnds(LoadFileScheduling):
    def _assign_work_unit(self, node):
        if self.nodes.index(node) % 2:
            self.workqueue.move_to_end(next(reversed(self.workqueue)), last=False)
        super()._assign_work_unit(node)


def pytest_xdist_auto_num_workers(config):
    """A few chosen tests end sooner in one process. None leaves the number to the cores."""
    chosen = config.args_source is config.ArgsSource.ARGS and config.args != ["tests"]
    return 0 if chosen or config.option.keyword else None


def pytest_configure(config):
    """The workers fill the cores, so the libraries' own threads would only spin and wait."""
    if config.option.numprocesses:
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, "1")


def pytest_xdist_make_scheduler(config, log):
    return FromBothEnds(config, log) if config.option.dist == "loadfile" else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        first, last = (
            {item.path for item in items if costly.intersection(item.fixturenames)}
            for costly in (FIRST, LAST)
        )
        items.sort(key=lambda item: item.path.name != LONGEST)
        items.sort(key=lambda item: -1 if item.path in first else item.path in last)
