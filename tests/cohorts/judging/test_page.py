"""The page in real Chromium."""

from importlib.resources import files

import pytest
from playwright.sync_api import expect

import hkgdb
from hkgdb.cohorts.judging.store import Assessment
from tests.screens import picture, poor_contrast, scrolls_sideways, window


def without_the_glance(page):
    """The page takes no verdict for 400 ms after it shows a record. One test needs that wait."""
    script = (files("hkgdb.cohorts.judging") / "page" / "judge.js").read_text("utf-8")
    quick = {
        "body": script.replace("GLANCE = 400", "GLANCE = 0"),
        "content_type": "text/javascript",
    }
    page.context.route("**/judge.js", lambda route: route.fulfill(**quick))
    return page


@pytest.fixture
def real_tab(chromium):
    with window(chromium, 1100, 700) as page:
        yield page


@pytest.fixture
def tab(real_tab):
    return without_the_glance(real_tab)


def idle(tab):
    expect(tab.locator("main")).to_have_attribute("aria-busy", "false")


def press(tab, *keys):
    for key in keys:
        idle(tab)
        tab.keyboard.press(key)
    idle(tab)


def queue(topic="fever 1"):
    store = Assessment("clinic", "main")
    return [(store.item(item)[1], grade) for item, grade in store.queue("a", topic)]


def grades(topic="fever 1"):
    return [grade for _, grade in queue(topic)]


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
    expect(tab.locator("#status")).to_contain_text("The server does not answer")
    expect(tab.locator("#position")).to_have_text("Patient 1")
    expect(tab.locator("#progress")).to_have_text("0 of 3 judged")
    assert hkgdb.cohort.judgements(index="clinic").overall["judged"] == 0


def test_hasty_fingers_judge_nobody_unseen(real_tab, shelter):
    tab = real_tab
    tab.goto(shelter)
    idle(tab)
    # The second key comes just as the next record does, however slow the machine is.
    tab.evaluate("""() => new MutationObserver((_, observer) => {
        if (!document.querySelector("article")) return;
        observer.disconnect();
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "r", bubbles: true}));
    }).observe(document.getElementById("documents"), {childList: true})""")
    press(tab, "r")
    press(tab, "n")
    assert grades("T1") == [2, 0, None, None]

    press(tab, "/", *"gout", "Enter")
    expect(tab.locator("#count")).to_have_text("3 of 30 documents")
    expect(tab.locator("mark.current")).to_be_visible()
    tab.keyboard.press("Shift+Enter")
    expect(tab.locator("mark.sought").last).to_have_class("sought current")
    press(tab, *" prn", "Enter")
    expect(tab.locator("#notice")).to_contain_text("No document fits")
    press(tab, "Escape")
    expect(tab.locator("#count")).to_have_text("30 documents")
    tab.locator("#type").focus()
    press(tab, *"nr", "Escape")
    assert grades("T1") == [2, 0, None, None]

    tab.locator("#undo").dblclick(delay=60)
    expect(tab.locator("#status")).to_contain_text("Undone: patient 2")
    idle(tab)
    assert grades("T1") == [2, None, None, None]


def test_a_stale_tab_changes_no_verdict_unseen(tab, shelter):
    stale = tab.context.new_page()
    for each in tab, stale:
        each.goto(shelter)
        idle(each)
    press(tab, "r", "r")
    press(stale, "n")
    expect(stale.locator("#status")).to_contain_text("by another tab, patient 1 is relevant")
    press(stale, "u", "p")
    assert grades("T1") == [1, 2, None, None]
    press(tab, "u")
    press(tab, "u")
    expect(tab.locator("#status")).to_contain_text("Not undone: by another tab")
    assert grades("T1") == [1, None, None, None]


def test_a_lost_reply_and_a_hung_server_get_true_messages(tab, shelter):
    tab.goto(shelter)
    idle(tab)
    tab.route("**/verdict", lambda route: route.fetch() and route.abort(), times=1)
    press(tab, "r")
    expect(tab.locator("#status")).to_have_text("Saved: patient 1 is relevant.")

    held = []  # Stored, and not answered.
    tab.route("**/verdict", lambda route: route.fetch() and held.append(route))
    tab.evaluate("void (AbortSignal.timeout = () => (self.timer = new AbortController()).signal)")
    tab.keyboard.press("n")
    for attempt, told in enumerate(["No answer from the server yet", "may or may not be saved"]):
        while len(held) == attempt:
            tab.wait_for_timeout(20)
        tab.evaluate("timer.abort()")
        expect(tab.locator("#status")).to_contain_text(told)
    for route in held:
        route.abort()
    tab.unroute("**/verdict")
    tab.route("**/record", lambda route: route.abort(), times=2)
    press(tab, "p")
    expect(tab.locator("#status")).to_contain_text("The record did not load")
    press(tab, "r")
    expect(tab.locator("article")).to_have_count(30)
    assert grades("T1") == [2, 1, None, None]
    press(tab, "u")
    press(tab, "u")
    assert grades("T1") == [None] * 4


@pytest.mark.parametrize("size", [(700, 800), (800, 390), (375, 667)])
def test_a_small_window_shows_each_record_from_its_top(chromium, shelter, size):
    with window(chromium, *size) as tab:
        without_the_glance(tab).goto(shelter)
        idle(tab)
        expect(tab.locator("h1")).to_be_in_viewport()
        tab.locator("article").nth(14).evaluate("day => day.scrollIntoView()")
        assert tab.locator("footer").bounding_box()["y"] > 0.8 * size[1]
        press(tab, "j")
        expect(tab.locator("article:has(.current)")).to_contain_text("Day 20")
        press(tab, "r")
        for part in "#position", "article:first-child", "#status":
            expect(tab.locator(part)).to_be_in_viewport()
        assert not scrolls_sideways(tab)
        picture(tab, f"judging-{size[0]}")


def test_a_topic_marks_its_words_codes_and_concepts_and_outlasts_a_reload(tab, shelter):
    tab.goto(shelter)
    press(tab, "r", "p", "n", "h")
    tab.locator("#topic").select_option(label="T3 (0/1) Asthma")
    expect(tab.locator("#notice")).to_contain_text("Nothing in this record is highlighted")
    expect(tab.locator("article")).to_have_count(4)
    idle(tab)
    tab.locator("#topic").select_option(index=1)
    idle(tab)
    tab.reload()
    expect(tab.locator("mark")).to_have_text(["homeless", "icd10:Z59.01", "icd10:C90.00"])
    expect(tab.locator("article p").first).to_have_text("She is homeless. ST segment depression.")
    press(tab, "/", *"118 u/ml")
    expect(tab.locator("article p")).to_have_text(["Anti-CCP>118 U/mL"])
    press(tab, "Escape")
    expect(tab.locator("#grades")).to_contain_text("leaves a criterion open")
    press(tab, "p")
    assert poor_contrast(tab) == []
    picture(tab, "judging-marks")
