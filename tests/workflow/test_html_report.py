"""The HTML report, in a real browser."""

import pytest
from handmade_reports import changed, save, shown_files
from notebooks import saved
from playwright.sync_api import expect
from small_programs import EACH_OUTCOME, MANUAL, RENAMED

from migrate_tfdata.report.model import Place, PlacedFlow
from migrate_tfdata.result import Outcome, Stages


def test_it_opens_with_the_chart_and_what_needs_a_person(report_of):
    page = report_of(EACH_OUTCOME | {"native2.py": EACH_OUTCOME["native.py"]})
    expect(page.locator("h1")).to_have_text("1 file needs a person")
    chart = page.get_by_role("img", name="Flows: 2 native, 1 looped, 1 bridged, 1 shimmed, 1 manual")
    expect(chart).to_be_in_viewport()
    native, manual = (chart.locator(kind).bounding_box()["width"] for kind in (".native", ".manual"))
    assert native == pytest.approx(2 * manual, rel=0.02)
    expect(page.locator("#needs li").first).to_contain_text(
        "manual.py:4 tf.contrib.kafka.KafkaDataset is gone"
    )
    expect(page.locator("#needs li").first).to_be_in_viewport()


def test_a_flow_has_its_stages_diff_reasons_and_caveats_without_scripts(report_of):
    card = report_of({"a.py": EACH_OUTCOME["native.py"]}, java_script_enabled=False).locator(".file")
    assert card.locator(".stages del").all_text_contents() == ["shuffle", "repeat"]
    assert card.locator(".stages ins").all_text_contents() == ["shuffle_then_repeat"]
    old, new = (card.locator(f"td.{side}", has_text="Dataset.range") for side in ("old", "new"))
    assert old.bounding_box()["y"] == new.bounding_box()["y"]
    assert old.bounding_box()["x"] < new.bounding_box()["x"]
    expect(card.locator("td.old .k").first).to_have_text("with")
    expect(card.locator(".why", has_text="R304").last).to_contain_text("another order")
    expect(card.locator(".caveats")).to_contain_text("The seeded shuffle is slower")


def test_a_hunk_that_starts_inside_a_docstring_is_highlighted_as_one(report_of):
    page = report_of({"a.py": '"""It\'s\n\n\n\nfor if\n"""\n' + RENAMED.replace("\n\n", "\n")})
    assert page.locator("td:nth-child(2) .s").all_text_contents() == ["for if", '"""']
    assert page.locator("td:nth-child(2) .k").all_text_contents() == ["import", "as"]


def test_a_notebook_shows_its_cells(report_of):
    page = report_of({"n.ipynb": saved("import tensorflow as tf", "%time x = tf.log(1.0)")})
    assert page.locator("tbody th", has_text="cell").all_text_contents() == ["cell 2, line 1"]
    expect(page.locator("td.new").last).to_have_text("%time x = tf.math.log(1.0)")


def test_filters_combine_and_a_link_gets_past_them(report_of):
    page = report_of(EACH_OUTCOME)
    page.get_by_label("Rule", exact=False).first.select_option("R309")
    assert shown_files(page) == ["bridged.py", "looped.py", "manual.py", "shimmed.py"]
    page.locator("[name=outcome]").select_option("shimmed")
    assert shown_files(page) == ["shimmed.py"]
    page.get_by_role("searchbox").fill("NATIVE")
    expect(page.get_by_text("No file matches")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("searchbox").fill("NATIVE")
    assert shown_files(page) == ["native.py"]
    page.locator("#needs").get_by_role("link", name="manual.py:4").first.click()
    expect(page.locator(".file summary", has_text="manual.py")).to_be_focused()
    expect(page.locator("#shown")).to_have_text("5 of 5 shown")


def test_500_files_by_keyboard(report_of):
    page = report_of({f"m{number:03}.py": RENAMED for number in range(500)})
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the files")).to_be_focused()
    page.keyboard.type("/m49")
    expect(page.locator("#shown")).to_have_text("10 of 500 shown")
    for key in ("Enter", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    card = page.locator(".file", has_text="m491.py")
    expect(card.locator("summary")).to_be_focused()
    expect(card.locator("td.new").last).to_be_in_viewport()
    page.get_by_role("button", name="Clear").press("Enter")
    page.get_by_role("button", name="Expand all").press("Enter")
    expect(page.locator(".file[open]")).to_have_count(500)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(report_of, scheme):
    page = report_of({"a.py": RENAMED}, color_scheme=scheme)

    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    assert is_dark() is (scheme == "dark")
    page.get_by_role("button", name="Dark theme", pressed=scheme == "dark").press("Space")
    assert is_dark() is (scheme == "light")


def test_it_fits_a_narrow_screen(report_of):
    page = report_of(EACH_OUTCOME, viewport={"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_source_text_stays_text(report_of):
    line = "\tx = tf.log(1.0), '</td></script><img src=x onerror=alert(1)>&amp;{{ 7 * 7 }}'  # \u202e"
    name = '"><img src=x>.py'
    page = report_of({name: f"import tensorflow as tf\nif True:\n{line}\n", f"m{name}": MANUAL + "import m"})
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.locator("td.old").last.text_content() == line.replace("\u202e", "\\u202e")
    assert shown_files(page) == [f"m{name}", name]


def test_the_headline_and_the_list_count_all_that_needs_a_person(report_of):
    page = report_of({"a.py": MANUAL, "b.py": MANUAL, "c.py": "print(", "d.py": MANUAL})
    expect(page.locator("h1")).to_have_text("3 files need a person, and 1 failed")
    places = page.locator("#needs li").count()
    expect(page.locator("#needs h2")).to_have_text(f"Needs a person {places} places in 4 files")


def test_the_looped_outcome_is_counted_explained_and_filtered(opened):
    looped = changed("loop.py", "a\n", "b\n")
    looped.flows.append(PlacedFlow(Place("loop.py", 0, 1, 1), Outcome.LOOPED, Stages()))
    save([looped, changed("other.py", "a\n", "b\n")])
    page = opened()
    expect(page.get_by_role("img", name="Flows: 0 native, 1 looped, 0 bridged")).to_be_visible()
    expect(page.locator(".legend tr", has_text="looped")).to_contain_text("calls named steps")
    colours = page.locator(".legend .dot").evaluate_all(
        "dots => dots.map(dot => getComputedStyle(dot).color)"
    )
    assert len(set(colours)) == len(Outcome)
    page.locator("[name=outcome]").select_option("looped")
    assert shown_files(page) == ["loop.py"]
