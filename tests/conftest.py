"""Fixtures for every test: a private workspace, the public data and the command line."""

import gc
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hkgdb.cli.app import main
from tests.missing import absent

pytest_plugins = [
    "tests.processes",
    "tests.cluster_fixtures",
    "tests.neo4j_fixtures",
    "tests.parallel",
    "tests.store_fixtures",
]

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
# No Java process of the tests lives long enough to gain from the optimising compiler, or
# from a collector that works beside it. ``.ci/release`` runs Neo4j with hkgdb's own options.
QUICK_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
    " -XX:-UseG1GC -XX:+UseSerialGC -XX:MetaspaceSize=400m -Xms512m -Xmn300m"
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure():
    gc.set_threshold(100_000, 50, 100)  # As the command does.


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """Away from the user's own data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("_JAVA_OPTIONS", QUICK_JAVA)  # Unlike others, it overrides the command line.
        patch.setenv("HKGDB_HOME", str(tmp_path_factory.mktemp("home")))
        for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """An empty workspace for each test."""
    monkeypatch.setenv("HKGDB_HOME", str(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data beside the checkout."""
    if not SHARED_DATA.is_dir():
        absent("needs the public data in ../shared/data")
    return SHARED_DATA


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run ``hkgdb`` with these arguments in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing would take most of a small study's time."""
    monkeypatch.setattr("hkgdb.report.study.save_figure", lambda *_: ["data:,"])


@pytest.fixture(scope="module")
def chromium():
    """A real browser, headless."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        absent("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()
