"""Real Neo4j for the tests: in a container where a Docker engine answers, else the local server."""

import secrets
from contextlib import contextmanager

import pytest

from hkgdb.database.address import Address
from hkgdb.database.connection import connect
from hkgdb.database.jars import SERVER_VERSION
from hkgdb.database.server import LocalServer
from hkgdb.database.settings import neo4j_settings


def _docker_answers():
    import docker

    try:
        return docker.from_env(timeout=3).ping()
    except (docker.errors.DockerException, OSError):
        return False


def _keeping_plans(ports):
    """Neo4j would plan every statement again and again, as the tests empty and fill it."""
    return neo4j_settings(ports) | {"dbms.cypher.min_replan_interval": "1h"}


@pytest.fixture(scope="session")
def local_server(request, tmp_path_factory):
    """hkgdb's own server, running, in a workspace whose path has a space."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HKGDB_HOME", str(tmp_path_factory.mktemp("neo4j") / "my workspace"))
        patch.setattr("hkgdb.database.server.neo4j_settings", _keeping_plans)
        server = LocalServer()
        request.addfinalizer(server.kill)
        server.start()
    return server


@pytest.fixture(scope="session")
def neo4j_address(request):
    """The one server that all tests share."""
    if not _docker_answers():
        yield request.getfixturevalue("local_server").start()
        return
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    with Neo4jContainer(f"neo4j:{SERVER_VERSION}", username="neo4j", password=password) as box:
        yield Address(box.get_connection_url(), "neo4j", password, "neo4j")


@contextmanager
def selected(address):
    """A connection to a server, which the ``NEO4J_*`` variables select meanwhile."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", address.uri)
        patch.setenv("NEO4J_USERNAME", address.username)
        patch.setenv("NEO4J_PASSWORD", address.password)
        patch.setenv("NEO4J_DATABASE", address.database)
        patch.setenv("HKGDB_BROWSER_URL", address.browser or "")
        with connect() as db:
            yield db


def empty(db):
    db.write("MATCH (node) DETACH DELETE node")


@contextmanager
def emptied(address):
    with selected(address) as db:
        empty(db)
        yield db


@pytest.fixture
def neo4j(neo4j_address):
    """An empty database for one test. Commands and calls use it too."""
    with emptied(neo4j_address) as db:
        yield db


@pytest.fixture(scope="module")
def module_neo4j(neo4j_address):
    """The same, emptied once, for a module that loads data once and does not use ``neo4j``."""
    with emptied(neo4j_address) as db:
        yield db
