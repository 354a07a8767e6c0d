from hashlib import sha256
from pathlib import Path

import pytest

from hkgdb import DatabaseError
from hkgdb.database import jars
from tests.web_server import serving

BROWSER = f"neo4j-browser-{jars.BROWSER_VERSION}.jar"
MIRROR = {"/org/x/a/1/a-1-linux.jar": b"server", f"/org/x/b/2/{BROWSER}": b"browser"}


@pytest.fixture
def short_list(tmp_path, monkeypatch):
    rows = ["group\tartifact\tversion\tfile\tsize\tsha256"] + [
        "\t".join(["org.x", *path.split("/")[3:], str(len(body)), sha256(body).hexdigest()])
        for path, body in MIRROR.items()
    ]
    (tmp_path / "jars.tsv").write_text("\n".join(rows))
    monkeypatch.setattr(jars, "PINNED", tmp_path / "jars.tsv")
    monkeypatch.setenv("HKGDB_CACHE", str(tmp_path / "cache"))


def test_jars_come_from_a_mirror_once(short_list, monkeypatch):
    with serving(MIRROR) as (address, asked):
        monkeypatch.setenv("HKGDB_MAVEN_REPOSITORY", f"{address}/")
        jars.fetch_jars()
        [server], browser = jars.fetch_jars()
    assert (server.read_bytes(), browser.read_bytes()) == (b"server", b"browser")
    assert sorted(asked) == sorted(MIRROR)


def test_a_failed_download_names_the_ways_around_it(short_list, monkeypatch):
    with serving({}) as (address, _):
        monkeypatch.setenv("HKGDB_MAVEN_REPOSITORY", address)
        with pytest.raises(DatabaseError, match=r"404.*HKGDB_MAVEN_REPOSITORY.*copy the folder"):
            jars.fetch_jars()


def test_the_pinned_list_and_the_image_have_the_stated_versions():
    pinned = jars.PINNED.read_text()
    assert f"\tneo4j-{jars.SERVER_VERSION}.jar\t" in pinned
    assert f"\t{BROWSER}\t" in pinned
    dockerfile = Path(__file__).parents[2] / "docker" / "Dockerfile"
    assert f"FROM neo4j:{jars.SERVER_VERSION}-community" in dockerfile.read_text()


def test_a_jar_with_a_changed_byte_is_fetched_again(short_list, monkeypatch):
    with serving(MIRROR) as (address, _):
        monkeypatch.setenv("HKGDB_MAVEN_REPOSITORY", address)
        [server], _ = jars.fetch_jars()
        server.write_bytes(b"sErver")
        jars.fetch_jars()
    assert server.read_bytes() == b"server"
