import json
from pathlib import Path

import pytest

from hkgdb.database.server import LocalServer
from tests.released.archives import RELEASES, unpack


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def expected(release, workspace, tmp_path_factory, monkeypatch):
    """What the release answered. Its workspace becomes the test's."""
    unpack(release, workspace.parent)
    # Each test would build the lexicon of the same own concepts, which takes seconds.
    (compiled := tmp_path_factory.getbasetemp() / f"compiled {release}").mkdir(exist_ok=True)
    (workspace / "vocabulary" / "compiled").symlink_to(compiled)
    monkeypatch.chdir(workspace.parent)
    yield json.loads(Path("expected.json").read_text())
    LocalServer().kill()
