"""Links, the address, filters and keys of the HTML report, in a real browser."""

import re

import pytest
from handmade_reports import changed, save, shown_files
from playwright.sync_api import expect

from migrate_tfdata.findings import Code
from migrate_tfdata.report.model import Cause, Place, Remark

OLD = "".join(f"x{number} = old({number})\n" for number in range(30))


def files(count=60):
    return [changed(f"src/m{n:02}.py", OLD, OLD.replace("old", "new"), [(1, "why")]) for n in range(count)]


@pytest.fixture
def page(opened):
    save(files())
    return opened()


def card(page, name):
    return page.locator(".file", has=page.get_by_text(name, exact=True))


def expect_arrival(page, name):
    """The file is open, its name has the focus, and nothing covers it."""
    summary = card(page, name).locator("summary")
    expect(summary).to_be_focused()
    expect(card(page, name)).to_have_attribute("open", "")
    page.wait_for_timeout(50)
    bar, box = page.locator("#filters").bounding_box(), summary.bounding_box()
    assert max(bar["y"] + bar["height"], 0) - 1 <= box["y"] < 200


def expect_address(page, anchor):
    expect(page).to_have_url(re.compile(re.escape(f"r.html{anchor}") + "$"))


def scroll_into(page, name):
    card(page, name).evaluate("card => scrollBy(0, card.getBoundingClientRect().top + 100)")


@pytest.mark.parametrize("name", ["src/m03.py", 'a b/é#%20?"<i>.py'])
def test_a_link_to_a_file_holds_in_the_next_report(opened, name):
    linked = changed(name, "a\n", "b\n")
    save([linked])
    page = opened()
    page.get_by_role("link", name=f"Link to {name}").click()
    address = page.url
    others = [file for file in files() if file.name != name]
    save([*others[:20], linked, *others[20:]])
    page.goto("about:blank")
    page.goto(address)
    expect_arrival(page, name)


def test_the_page_follows_the_address_also_past_a_filter(page):
    page.get_by_role("searchbox").fill("m1")
    for name in ("src/m30.py", "src/m03.py"):
        page.evaluate("hash => location.hash = hash", f"file/{name}")
        expect_arrival(page, name)
    page.go_back()
    expect_arrival(page, "src/m30.py")


def test_the_address_follows_the_reader(page):
    page.keyboard.type("jj")
    expect_address(page, "#file/src/m01.py")
    scroll_into(page, "src/m03.py")
    expect_address(page, "#file/src/m03.py")
    card(page, "src/m09.py").locator(".name").click()
    expect_address(page, "#file/src/m09.py")
    page.evaluate("scrollTo(0, 0)")
    expect_address(page, "")


def test_back_returns_from_a_rule_to_the_middle_of_a_file(page):
    scroll_into(page, "src/m02.py")
    page.evaluate("scrollBy(0, 200)")
    expect_address(page, "#file/src/m02.py")
    position = page.evaluate("scrollY")
    card(page, "src/m02.py").locator(".why a").click()
    expect(page.locator("#R301")).to_be_in_viewport()
    page.go_back()
    page.wait_for_timeout(100)
    assert page.evaluate("scrollY") == position


def test_filters_and_theme_last_over_a_reload(page):
    page.get_by_role("button", name="Dark theme").click()
    page.keyboard.type("jj/m4")
    page.locator("[name=rule]").select_option("R301")
    page.reload()
    page.wait_for_timeout(50)
    expect(page.locator("#shown")).to_have_text("10 of 60 shown")
    expect(page.locator("[name=rule]")).to_have_value("R301")
    expect(page.get_by_role("button", name="Dark theme", pressed=True)).to_be_visible()

    save([changed("m4.py", "a\n", "b\n")])
    page.reload()
    expect(page.locator("[name=rule]")).to_have_value("")
    assert shown_files(page) == ["m4.py"]


def test_it_works_where_storage_is_refused(page):
    page.add_init_script(
        "for (const name of ['localStorage', 'sessionStorage'])"
        "Object.defineProperty(window, name, { get() { throw new Error('refused'); } });"
    )
    page.reload()
    page.get_by_role("button", name="Dark theme").click()
    page.keyboard.type("/m42")
    assert shown_files(page) == ["src/m42.py"]


def test_the_filter_bar_never_hides_the_name_of_a_file(page):
    for number, width in enumerate([400, 720, 900, 1024, 1400]):
        page.set_viewport_size({"width": width, "height": 700})
        page.wait_for_timeout(50)
        page.evaluate("hash => location.hash = hash", f"file/src/m{4 - number:02}.py")
        expect_arrival(page, f"src/m{4 - number:02}.py")


def test_filtering_while_scrolled_down_shows_the_results(page):
    page.get_by_role("button", name="Expand all").click()
    scroll_into(page, "src/m40.py")
    page.keyboard.type("/m1")
    expect(card(page, "src/m10.py").locator(".name")).to_be_in_viewport()
    page.keyboard.type("x")
    expect(page.get_by_text("No file matches")).to_be_in_viewport()


@pytest.mark.parametrize(("key", "name"), [("j", "src/m04.py"), ("k", "src/m03.py")])
def test_the_keys_go_on_from_where_the_reader_has_scrolled_to(page, key, name):
    page.keyboard.press("j")
    scroll_into(page, "src/m03.py")
    page.keyboard.press(key)
    expect_arrival(page, name)


def test_escape_leaves_the_filter_box_and_keeps_the_filter(page):
    page.keyboard.type("/m2")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(card(page, "src/m20.py").locator("summary")).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("m2")


def test_a_cause_in_another_file_is_a_link(opened):
    report = files()
    origin, beyond = Place("src/m30.py", 0, 7, 1), Place("<b>.py", 0, 2, 1)
    report[30].findings = [Remark(origin, Code.REMOVED_NAME, "it is gone")]
    report[0].findings = [
        Remark(Place("src/m00.py", 0, line, 1), Code.FLOW_KEPT, "it stays", cause=Cause(place, "f('<b>')"))
        for line, place in enumerate([origin, Place("src/m31.py", 0, 9, 1), beyond], 1)
    ]
    save(report)
    page = opened()
    findings = card(page, "src/m00.py").locator(".findings")
    expect(findings).to_contain_text("Cause: <b>.py:2 f('<b>')")
    assert findings.locator("p a").all_text_contents() == ["src/m30.py:7", "src/m31.py:9"]
    findings.get_by_role("link", name="src/m31.py:9").click()
    expect_arrival(page, "src/m31.py")
    page.locator("#needs p").get_by_role("link", name="src/m30.py:7").click()
    expect(page.locator(":target")).to_contain_text("it is gone")
    expect(page.locator(":target")).to_be_in_viewport()
