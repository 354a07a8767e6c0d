import json
from pathlib import Path

import pytest

from hkgdb.database.server import LocalServer
from tests.released.archives import RELEASES, unpack


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def expected(release, workspace, monkeypatch):
    """What the release answered. Its workspace becomes the test's."""
    unpack(release, workspace.parent)
    monkeypatch.chdir(workspace.parent)
    yield json.loads(Path("expected.json").read_text())
    LocalServer().kill()
