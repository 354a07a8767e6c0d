"""The page in real Chromium."""

import pytest
from playwright.sync_api import expect

import hkgdb
from hkgdb.cohorts.judging.store import Assessment

PATIENCE = 60_000  # Milliseconds.


@pytest.fixture
def tab(chromium):
    expect.set_options(timeout=PATIENCE)
    with chromium.new_context() as context:
        yield context.new_page()


def idle(tab):
    expect(tab.locator("main")).to_have_attribute("aria-busy", "false")


def press(tab, *keys):
    for key in keys:
        idle(tab)
        tab.keyboard.press(key)
    idle(tab)


def queue():
    store = Assessment("clinic", "main")
    return [(store.item(item)[1], grade) for item, grade in store.queue("a", "fever 1")]


def grades():
    return [grade for _, grade in queue()]


def test_judging_by_keyboard_with_a_way_back(tab, server):
    tab.goto(server.links["a"])
    press(tab, "r", "n")
    assert grades() == [2, 0, None]
    expect(tab.locator("#progress")).to_have_text("2 of 3 judged")
    press(tab, "u")
    assert grades() == [2, None, None]
    expect(tab.locator("#position")).to_have_text("Patient 2")
    press(tab, "ArrowLeft")
    expect(tab.locator("footer [aria-pressed=true]")).to_contain_text("Relevant")
    press(tab, "p", "/", "r", "n", "Escape")
    assert grades() == [1, None, None]
    tab.keyboard.down("n")
    idle(tab)
    tab.keyboard.down("n")  # Held down.
    tab.keyboard.up("n")
    tab.reload()
    expect(tab.locator("#position")).to_have_text("Patient 3")
    idle(tab)
    tab.get_by_role("button", name="Relevant R", exact=True).click()
    expect(tab.locator("#status")).to_contain_text("This topic is done")
    assert grades() == [1, 0, 2]
    tab.goto(server.links["b"])
    expect(tab.locator("#assessor")).to_have_text("Assessor: b")
    expect(tab.locator("#progress")).to_have_text("0 of 3 judged")


def test_text_stays_text_and_nothing_leaks(tab, server, markup):
    urls, complaints = [], []
    tab.on("request", lambda request: urls.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(error))
    tab.goto(server.links["a"])
    press(tab, *["ArrowRight"] * [patient for patient, _ in queue()].index("MRN 1"))
    assert tab.locator("article p").first.text_content() == markup
    expect(tab.locator("#form-C")).to_have_text("<i>Exclude</i> warfarin")
    expect(tab.locator("mark.topic")).to_have_text(["fevers", "pyrexia"])
    press(tab, "/", *"sodium", "Enter")
    expect(tab.locator("mark.current")).to_have_text("Sodium")
    expect(tab.locator("#count")).to_have_text("1 of 3 documents")
    address = f"http://127.0.0.1:{server.port}/"
    assert tab.url == address
    paths = {url.split("#")[0].removeprefix(address) for url in urls}
    files = {"", "judge.css", "judge.js", "record.js", "parts.js", "icon.svg"}
    assert paths - files == {"api/topics", "api/queue", "api/record"}
    assert complaints == []


def test_a_record_of_5000_documents_comes_a_page_at_a_time(tab, server):
    tab.goto(server.links["a"])
    idle(tab)
    tab.locator("#topic").select_option(index=1)
    expect(tab.locator("#count")).to_have_text("5,001 documents")
    expect(tab.locator("article")).to_have_count(50)
    tab.locator("article").last.evaluate("last => last.scrollIntoView()")
    expect(tab.locator("article")).to_have_count(100)
    press(tab, "j")
    expect(tab.locator("mark.current")).to_have_text("gout")
    expect(tab.locator("#count")).to_have_text("1 of 5,001 documents")


def test_a_verdict_that_is_not_stored_is_not_shown_as_stored(tab, server):
    tab.goto(server.links["a"])
    idle(tab)
    server.close()
    press(tab, "r")
    expect(tab.locator("#status")).to_contain_text("Not saved")
    expect(tab.locator("#position")).to_have_text("Patient 1")
    expect(tab.locator("#progress")).to_have_text("0 of 3 judged")
    assert hkgdb.cohort.judgements(index="clinic").overall["judged"] == 0
