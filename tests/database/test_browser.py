"""Neo4j Browser in real Chromium. HKGDB_SCREENSHOT names a file for the picture in the docs."""

import os
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import hkgdb
from hkgdb.cypher.named import named_queries
from hkgdb.database.writing import write_graph
from tests.database.graphs import graph_of
from tests.neo4j_fixtures import emptied

LEARNED, KNOWN = "#0072b2", "#e69f00"
PATIENCE = 120_000  # Milliseconds.


@pytest.fixture(scope="module")
def address(local_server):
    with emptied(local_server.start()) as db:
        hkgdb.load("noisy_or_ed")
        for number in range(3):
            write_graph(db, graph_of(f"clutter {number}", [("pneumonia", "cough", 0.5)]))
        yield local_server.start()


def opened(chromium, address, **options):
    """Browser's page, and the requests that would have left the machine, had we let them."""
    context = chromium.new_context(viewport={"width": 1300, "height": 1090}, **options)
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    outbound = []

    def outside(url):
        return urlsplit(url).hostname != "localhost"

    context.route(outside, lambda route: outbound.append(route.request.url) or route.abort())
    page = context.new_page()
    page.on("websocket", lambda socket: outside(socket.url) and outbound.append(socket.url))
    page.goto(address.browser)
    return page, outbound


def run(page, block):
    """Click a block of the guide and run it. The frame of its result."""
    block.click()
    editor = page.get_by_test_id("activeEditor")
    expect(editor.locator(".view-line").first).not_to_have_text("")
    editor.get_by_test_id("editor-Run").click()
    frame = page.get_by_test_id("frame").first
    expect(frame).not_to_contain_text("guide.html")
    return frame


def close(page, frame):
    frame.get_by_title("Close").first.click()
    expect(page.get_by_test_id("frame").first).to_contain_text("guide.html")


def check_first_picture(page, frame):
    """Only the query's own edges are drawn, whole, in the colours of their kinds."""
    arrows = frame.locator("g.relationship path.b-outline")
    expect(arrows.first).to_be_attached()
    page.wait_for_timeout(2000)  # Time for the layout to settle, and for further edges to come.
    assert arrows.count() == len(hkgdb.query("draw_disease", param={"disease": "pneumonia"}))
    drawn = arrows.evaluate_all("all => all.map(a => ['fill', 'd'].map(k => a.getAttribute(k)))")
    assert {colour for colour, _ in drawn} == {LEARNED, KNOWN}
    assert not [outline for _, outline in drawn if "NaN" in outline]
    if path := os.environ.get("HKGDB_SCREENSHOT"):
        page.screenshot(path=path)


def test_the_guide_greets_and_its_queries_run_and_nothing_leaves(chromium, address):
    page, outbound = opened(chromium, address)
    page.get_by_test_id("password").fill(address.password)
    page.get_by_test_id("connect").click()
    guide = page.get_by_test_id("frame").filter(has_text="guide.html")
    expect(guide).to_contain_text("Welcome to hkgdb")
    # Browser fetches the style and the guide at once, so either may end up on top.
    close(page, page.get_by_test_id("frame").filter(has_text="style.grass"))

    ran = 0
    while (blocks := guide.locator("pre.runnable")).count():
        for block in blocks.all():
            sets_parameters = block.inner_text().startswith(":params")
            frame = run(page, block)
            result = "rawParamData" if sets_parameters else "cypherFrameSidebarTable"
            expect(frame.get_by_test_id(result)).to_be_visible()
            expect(frame).not_to_contain_text("no records")
            if not ran:
                check_first_picture(page, frame)
            close(page, frame)
            ran += 1
        title = guide.locator("h3").inner_text()
        guide.get_by_test_id("nextSlide").first.click()
        expect(guide.locator("h3")).not_to_have_text(title)
    assert ran == 17

    with page.expect_navigation(url="**/browser/"):
        guide.get_by_text("Add all named queries").click()
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_test_id("expandFolder-hkgdb").click()
    for name in named_queries():
        expect(page.get_by_test_id(f"scriptTitle-{name}")).to_be_attached()
    page.close()
    assert outbound == []


def test_without_the_servers_policy_requests_would_leave(chromium, address):
    page, outbound = opened(chromium, address, bypass_csp=True)
    expect(page.get_by_test_id("password")).to_be_visible()
    page.close()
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
