"""Neo4j Browser in real Chromium, used as a newcomer would: in a small window, closing nothing."""

import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import hkgdb
from hkgdb.cypher.named import named_queries
from hkgdb.database.topics import write_topic_set
from hkgdb.database.writing import write_graph
from tests.cohorts.taxonomy.planted import small_topic_set
from tests.database.graphs import graph_of
from tests.neo4j_fixtures import emptied
from tests.screens import picture, window

LEARNED, KNOWN = "#0072b2", "#e69f00"
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def address(local_server):
    with emptied(local_server.start()) as db:
        hkgdb.load("noisy_or_ed")
        write_graph(db, graph_of("clutter", [("pneumonia", "cough", 0.5)]))
        write_topic_set(db, small_topic_set())
        yield local_server.start()


@contextmanager
def opened(chromium, url, **options):
    """Browser's page, and the requests that would have left the machine, had we let them."""
    outbound = []

    def outside(url):
        return urlsplit(url).hostname not in ("localhost", "127.0.0.1")

    with window(chromium, 1280, 720, **options) as page:
        page.route(outside, lambda route: outbound.append(route.request.url) or route.abort())
        page.on("websocket", lambda socket: outside(socket.url) and outbound.append(socket.url))
        page.goto(url)
        yield page, outbound


def log_in(page, address):
    page.get_by_test_id("password").fill(address.password)
    page.get_by_test_id("connect").click()
    expect(page.get_by_test_id("guidesDrawer")).to_contain_text("Welcome to hkgdb")
    for command in "style.grass", ":param [":
        expect(page.get_by_test_id("frame").filter(has_text=command)).to_be_attached()


def result(page, start):
    """The frame that ``start`` brings, which must be in view and hold no error."""
    frames = page.get_by_test_id("frame")
    before = frames.count()
    start()
    expect(frames).to_have_count(before + 1)
    frame = frames.first
    done = "[data-testid=rawParamData], [data-testid=cypherFrameSidebarTable], :text-is('ERROR')"
    expect(frame.locator(done).first).to_be_in_viewport()
    assert not re.search("ERROR|no records", text := frame.inner_text()), text
    return frame


def run(page, fill):
    """Fill the editor, and click its arrow."""
    editor = page.get_by_test_id("activeEditor")
    fill()
    expect(editor.locator(".view-lines")).not_to_have_text("")
    return result(page, editor.get_by_test_id("editor-Run").click)


def paste(page, text):
    page.get_by_test_id("activeEditor").locator(".view-lines").click()
    return run(page, lambda: page.keyboard.insert_text(text))


def favourite(page, name):
    title = page.get_by_test_id(f"scriptTitle-{name}")
    title.hover()
    return result(page, title.locator("..").get_by_title("Run").click)


def check_first_picture(page, frame):
    """Only the query's own edges are drawn, whole, in the colours of their kinds."""
    arrows = frame.locator("g.relationship path.b-outline")
    expect(arrows.first).to_be_attached()
    frame.get_by_title("Collapse the node properties display").click()
    page.wait_for_timeout(1000)  # Time for the layout to settle, and for further edges to come.
    assert arrows.count() == len(hkgdb.query("draw_disease", param={"disease": "pneumonia"}))
    drawn = arrows.evaluate_all("all => all.map(a => ['fill', 'd'].map(k => a.getAttribute(k)))")
    assert {colour for colour, _ in drawn} == {LEARNED, KNOWN}
    assert not [outline for _, outline in drawn if "NaN" in outline]
    picture(page, "browser")


def test_the_guide_runs_to_its_end_and_nothing_leaves(chromium, address):
    with opened(chromium, address.browser) as (page, outbound):
        log_in(page, address)
        guide, ran = page.get_by_test_id("guidesDrawer"), 0
        while (blocks := guide.locator("pre.runnable")).count():
            for block in blocks.all():
                frame = run(page, block.click)
                assert "There is no" not in frame.get_by_test_id("frameContents").inner_text()
                if not ran:
                    check_first_picture(page, frame)
                if "Where does an edge come from" in block.inner_text():
                    expect(frame.locator("th")).to_have_text(["", "fact", "value"])
                    picture(page, "browser-provenance")
                ran += 1
            title = guide.locator("h3").inner_text()
            guide.get_by_text("Next", exact=True).click()
            expect(guide.locator("h3")).not_to_have_text(title)
        assert ran == 21
        for _ in "closed", "opened again":
            page.get_by_test_id("navigationGuides").click()
        expect(guide).to_contain_text("Keep the queries")
    assert outbound == []


def test_own_parameters_and_favourites_at_the_address_that_credentials_prints(chromium, address):
    with opened(chromium, address.browser.split("?")[0].replace("localhost", "127.0.0.1")) as tab:
        page, _ = tab
        page.get_by_test_id("boltaddress").fill(address.uri)
        page.get_by_test_id("username").fill(address.username)
        log_in(page, address)
        paste(page, ":param disease => ' Migraine'")
        pasted = re.findall(
            r"^:param .+?(?=\n:|\n```)", (DOCS / "evaluation.md").read_text(), re.M | re.S
        )
        assert pasted
        for command in pasted:
            paste(page, command)
        expect(paste(page, "UNWIND range(1, 99) AS n RETURN n LIMIT $limit")).to_contain_text(
            "25 rec"
        )

        page.get_by_test_id("navigationFavorites").click()
        page.get_by_test_id("expandFolder-hkgdb").click()
        for name in named_queries():
            expect(page.get_by_test_id(f"scriptTitle-{name}")).to_be_attached()
        expect(favourite(page, "symptoms").locator("tbody tr").first).to_contain_text("migraine")
        expect(favourite(page, "topic_scores").locator("tbody tr")).to_have_count(4)
        paste(page, ":param disease => 'migrane'")
        expect(favourite(page, "symptoms").locator("tbody")).to_contain_text("There is no disease")
        picture(page, "browser-hint")


def test_without_the_servers_policy_requests_would_leave(chromium, address):
    with opened(chromium, address.browser, bypass_csp=True) as (page, outbound):
        expect(page.get_by_test_id("password")).to_be_visible()
    assert outbound


def test_another_server_gets_the_same_browser_and_settings(local_server, tmp_path, cli):
    """What the Dockerfile installs is what the tests above exercise."""
    assert cli("db", "guide", "--jar", "--out", tmp_path / "out").code == 0
    with (
        ZipFile(tmp_path / "out" / "neo4j-browser.jar") as theirs,
        ZipFile(local_server.home / "browser.jar") as ours,
    ):
        assert [(i.filename, i.CRC) for i in theirs.filelist] == [
            (i.filename, i.CRC) for i in ours.filelist
        ]
    bolt, http = local_server.find().ports
    settings = (tmp_path / "out" / "neo4j.conf").read_text()
    moved = settings.replace(":7687", f":{bolt}").replace(":7474", f":{http}")
    assert "guide.html" in moved
    assert moved in (local_server.home / "conf" / "neo4j.conf").read_text()
    assert len(list((tmp_path / "out" / "favourites").iterdir())) == len(named_queries())
