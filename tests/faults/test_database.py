"""The local Neo4j server in trouble. Each start takes seconds, so one workspace meets it all."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

import hkgdb
from hkgdb.database import jars, processes
from hkgdb.database.account import prepare_account
from hkgdb.database.server import LocalServer
from hkgdb.database.settings import Ports

KEPT = ["query", "--cypher", "MATCH (n:Kept) RETURN count(n) AS kept", "--json"]
KEEP = ["query", "--write", "--cypher", "CREATE (:Kept)"]


@pytest.fixture
def server_in(monkeypatch):
    """``server_in(folder)`` makes that the workspace, and ends its server after the test."""
    servers = []

    def choose(workspace):
        monkeypatch.setenv("HKGDB_HOME", str(workspace))
        servers.append(LocalServer())
        return servers[-1]

    yield choose
    for server in servers:
        server.kill()


def assert_refused(outcome, *words):
    assert outcome.code == 1
    assert all(word in outcome.err for word in words), outcome.err


def test_a_full_disk_a_lost_password_and_a_damaged_store_in_a_folder_with_an_odd_name(
    server_in, small_disk, tmp_path, cli, start, monkeypatch
):
    disk = None
    with suppress(pytest.skip.Exception):  # Without the right to mount, the rest still runs.
        disk = small_disk(160)
    name = "hôme [1] #2 $x %41;" + (' a\\b:"c"' if os.name == "posix" else "")
    server = server_in((disk.path if disk else tmp_path) / name)
    monkeypatch.setenv("LC_ALL", "C")
    first = start("db", "credentials", "--json")  # It waits for Browser too.
    old = json.loads(first.communicate()[0])["password"]
    assert cli(*KEEP).code == 0

    account = server.home / "account.json"
    right = account.read_text()
    account.write_text(right.replace(old, "another"))
    assert_refused(cli(*KEPT), "refused the user name or password", "db reset-password")
    for content in (b"", b'{"format_version":1,"password":"\xff"}'):
        account.write_bytes(content)
        assert_refused(cli(*KEPT), "missing or damaged", "db reset-password")
    account.write_text(right)

    if disk:
        with disk.full():
            many = "UNWIND range(1, 5000) AS i CREATE (:Kept {i: i})"
            assert_refused(cli("query", "--write", "--cypher", many), "0 MB are free", "Free some")
            assert not server.find()
            assert_refused(cli(*KEPT), "cannot start", "MB free")

    account.unlink()
    assert_refused(cli(*KEPT), "missing or damaged", "db reset-password")
    assert cli("db", "reset-password", "--json").json["password"] != old
    assert cli(*KEPT).json == [{"kept": 1}]

    server.stop()
    os.truncate(server.home / "data" / "databases" / "neo4j" / "neostore", 100)
    assert_refused(cli(*KEPT), "debug.log", f"move {server.home / 'data'} away")


def test_a_running_server_is_read_from_a_read_only_workspace(
    local_server, read_only, monkeypatch, cli
):
    monkeypatch.setenv("HKGDB_HOME", str(local_server.home.parent))
    with read_only(local_server.home.parent):
        assert cli("query", "--cypher", "RETURN 1 AS n", "--json").json == [{"n": 1}]


def test_no_server_starts_in_a_read_only_workspace(workspace, read_only, cli):
    prepare_account(LocalServer().home)
    with read_only(workspace):
        assert_refused(cli(*KEPT), "cannot be written", "HKGDB_HOME")
        assert cli("list").code == cli("diff", "starter", "noisy_or_ed").code == 0


def test_the_password_of_a_later_hkgdb_is_not_reset(cli):
    prepare_account(home := LocalServer().home)
    (home / "account.json").write_text('{"format_version": 2}')
    assert_refused(cli("db", "reset-password"), "Upgrade hkgdb")
    assert (home / "account.json").read_text() == '{"format_version": 2}'


def test_a_server_that_outlived_its_workspace_is_replaced(server_in, workspace):
    server = server_in(workspace)
    first = server.launch()
    server.log.unlink()
    assert server.launch().process.pid != first.process.pid
    assert not first.alive


def test_a_read_only_cache_serves_while_it_is_whole(read_only, tmp_path, monkeypatch):
    shutil.copytree(jars.fetch_jars()[1].parent, tmp_path / "cache" / jars.jar_folder().name)
    monkeypatch.setenv("HKGDB_CACHE", str(tmp_path / "cache"))
    with read_only(tmp_path / "cache"):
        jar = jars.fetch_jars()[0][0]
    jar.write_bytes(jar.read_bytes()[::-1])
    with read_only(tmp_path / "cache"), pytest.raises(hkgdb.DatabaseError, match="HKGDB_CACHE"):
        jars.fetch_jars()


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="needs to change user")
def test_another_users_process_cannot_pose_as_the_server(tmp_path):
    server = LocalServer()
    (java := tmp_path / "java").symlink_to(sys.executable)
    code = "import os, sys; os.setuid(65534); print(flush=True); sys.stdin.read()"
    command = [java, "-c", code, *processes.marks(server.home, Ports(1, 2))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as impostor:
        impostor.stdout.readline()
        assert server.home in [found.home for found in processes.running_servers()]
        assert server.find() is None


def test_two_commands_load_at_once(neo4j, start, cli):
    loads = [start("load", "--graph", "noisy_or_ed", "--json") for _ in range(2)]
    one, other = (json.loads(load.communicate()[0]) for load in loads)
    assert one["overlap"] == other["overlap"]
    assert sorted(result["changes"]["added"] for result in (one, other)) == [0, one["edges"]]


def test_a_graph_node_damaged_by_hand_is_named_and_loads_again(neo4j, cli):
    hkgdb.load(reference="starter")
    neo4j.write("MATCH (g:Graph) REMOVE g.columns")
    assert_refused(cli("list"), "graph:starter", "Load that graph again")
    assert cli("load", "--reference", "starter").code == cli("list").code == 0
