import json
import os
import random
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
import requests

import hkgdb
from hkgdb.database.account import prepare_account
from hkgdb.database.connection import available, connect
from hkgdb.database.processes import running_servers
from hkgdb.database.server import LocalServer
from hkgdb.database.settings import free_ports
from tests.database.reloads import assert_whole_then_tidy, reload_forever

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")


@pytest.fixture
def own_server():
    server = LocalServer()
    yield server
    server.stop()


@pytest.fixture
def in_use(local_server, monkeypatch):
    monkeypatch.setenv("HKGDB_HOME", str(local_server.home.parent))
    return local_server


@posix_only
def test_a_servers_life(own_server, cli, start, forked):
    """One test, since each start takes seconds. ``HKGDB_TEST_SERVER_KILLS`` asks for more kills."""
    first = own_server.launch()
    assert hkgdb.db.status().state == "starting"
    with socket.create_server(("127.0.0.1", first.ports.bolt)):  # Taken before Java listens.
        commands = [
            start("db", "credentials", "--json"),
            start("query", "--cypher", "RETURN 1 AS n", "--json"),
        ]
        one, other = [json.loads(command.communicate()[0]) for command in commands]
    assert other == [{"n": 1}]
    [server] = [found for found in running_servers() if found.home == own_server.home]
    assert server.process.pid == one["pid"]
    assert server.ports.bolt != first.ports.bolt
    # Ctrl-C goes to a command's process group.
    assert os.getpgid(one["pid"]) == one["pid"]

    moments = random.Random(0)
    for kill in range(1, 1 + int(os.environ.get("HKGDB_TEST_SERVER_KILLS", 1))):
        client, process = forked(reload_forever, kill % 2), own_server.find().process
        assert client.stdout.readline()
        time.sleep(moments.uniform(0, 0.5))
        with connect() as db, pytest.raises(hkgdb.DatabaseError, match="stopped answering"):
            assert client.poll() is None
            with db.transaction() as tx:
                tx.run("CREATE (:Lost)")
                process.send_signal(signal.SIGKILL)
        client.communicate()
        psutil.wait_procs([process], timeout=10)
        (own_server.home / "run").mkdir(exist_ok=True)
        (own_server.home / "run" / "neo4j.pid").write_text(str(os.getpid()))  # As if recycled.
        assert cli("db", "stop", "--json").json == {"stopped": False}
        with connect() as db:
            assert not db.read("MATCH (n:Lost) RETURN n")
            assert_whole_then_tidy(db)
    assert hkgdb.db.credentials().password == one["password"]

    assert cli("db", "stop", "--json").json == {"stopped": True}
    assert cli("db", "status", "--json").json["state"] == "stopped"


def test_status_and_stop_start_nothing(cli, workspace):
    assert "stopped" in cli("db", "status").out
    assert "not running" in cli("db", "stop").out
    assert not available()
    assert not workspace.exists()


def test_credentials_let_another_client_in(in_use, cli):
    import neo4j

    found = cli("db", "credentials", "--json").json
    assert list(found) == ["uri", "username", "password", "browser", "pid"]
    with neo4j.GraphDatabase.driver(found["uri"], auth=("neo4j", found["password"])) as driver:
        driver.verify_connectivity()
    with (
        neo4j.GraphDatabase.driver(found["uri"], auth=("neo4j", "neo4j")) as driver,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        driver.verify_connectivity()
    assert cli("db", "start", "--json").json["pid"] == found["pid"]
    assert cli("db", "browser", "--no-open", "--json").json == {"browser": found["browser"]}


def test_the_server_listens_on_loopback_and_asks_for_the_password_over_http_too(in_use):
    server = in_use.find()
    listening = [c.laddr for c in server.process.net_connections() if c.status == "LISTEN"]
    assert {(ip.removeprefix("::ffff:"), port) for ip, port in listening} == {
        ("127.0.0.1", port) for port in server.ports
    }
    answer = requests.post(f"http://127.0.0.1:{server.ports.http}/db/neo4j/tx/commit", json={})
    assert answer.status_code == 401


@posix_only
def test_the_password_is_in_one_file_that_only_its_owner_reads(in_use, cli):
    password, process = hkgdb.db.credentials().password, in_use.find().process
    files = [p for p in in_use.home.rglob("*") if p.is_file() and p.stat().st_size < 5e6]
    [holder] = [path for path in files if password.encode() in path.read_bytes()]
    assert holder.stat().st_mode & 0o077 == in_use.home.stat().st_mode & 0o077 == 0
    shown = [process.cmdline(), process.environ(), in_use.start(), cli("db", "status").out]
    assert password not in repr(shown)


def test_ports_that_are_busy_or_claimed_are_passed_over(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setenv("HKGDB_BOLT_PORT", str(port))
        monkeypatch.setenv("HKGDB_HTTP_PORT", str(port))
        ports = free_ports({port + 1})
    assert port + 1 < ports.bolt < ports.http


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("HKGDB_HEAP", "plenty", "such as 8g"),
        ("HKGDB_HEAP", "1m", "Neo4j stopped while starting"),
        ("HKGDB_BOLT_PORT", "70000", "Set HKGDB_BOLT_PORT"),
    ],
)
def test_a_server_that_cannot_start_says_why(
    own_server, cli, monkeypatch, variable, value, message
):
    monkeypatch.setenv(variable, value)
    outcome = cli("db", "start")
    assert outcome.code == 1
    assert message in outcome.err


@pytest.mark.parametrize(
    ("account", "message"), [('{"format_version": 2}', "Upgrade hkgdb"), ("", "damaged")]
)
def test_a_database_that_cannot_be_read_is_left_as_it_is(own_server, account, message):
    prepare_account(own_server.home)
    (own_server.home / "account.json").write_text(account)
    with pytest.raises(hkgdb.StoreError, match=message):
        own_server.start()
    assert (own_server.home / "account.json").read_text() == account
    assert not own_server.log.exists()


def test_the_server_is_launched_before_any_numeric_library_is_imported():
    code = "import sys, hkgdb.database.connection; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
