"""The diff of the HTML report, in a real browser."""

import pytest
from handmade_reports import changed, save

OLD = """\
def pad(words, tags):
    id_pad_word = words.lookup(tf.constant(params.pad_word))
    id_pad_tag = tags.lookup(tf.constant(params.pad_tag))

    size = tf.to_int32(params.size)
    sess.close()
"""
NEW = """\
def pad(words, tags):
    with eager():
        id_pad_word = words.lookup(tf.constant(params.pad_word))
        id_pad_tag = tags.lookup(tf.constant(params.pad_tag))

        size = tf.cast(params.size, tf.int32)
"""


def numbers(page):
    """The old and the new line number of each row."""
    rows = page.locator(".diff tr:has(td:nth-child(4))")
    return rows.evaluate_all(
        "rows => rows.map(row => `${row.cells[0].textContent}:${row.cells[2].textContent}`)"
    )


def test_lines_that_are_only_indented_stand_beside_themselves(opened):
    save([changed("a.py", OLD, NEW)])
    page = opened()
    assert numbers(page) == ["1:1", ":2", "2:3", "3:4", "4:5", "5:6", "6:"]
    assert page.locator("tr.indented").count() == 2
    assert page.locator("mark").all_text_contents() == ["to_int32", "cast", ", tf.int32"]


def test_an_inserted_line_does_not_shift_the_changed_lines_below_it(opened):
    old = "id_pad_word = tf.to_int64(pad_word)\nid_pad_tag = tf.to_int64(pad_tag)\n"
    new = "id_pad = tf.as_int64(pad)\n" + old.replace("to_int64", "as_int64")
    save([changed("a.py", old, new)])
    page = opened()
    assert numbers(page) == [":1", "1:2", "2:3"]
    assert page.locator("mark").all_text_contents() == ["to_int64", "as_int64"] * 2


def test_each_block_shows_its_own_reason(opened):
    save([changed("a.py", OLD, NEW, [(2, "a scope"), (5, "a new name"), (6, "no session")])])
    above = opened().locator("tr:has(+ tr > .why), tr:has(> .why)").all_inner_texts()
    assert [" ".join(text.split()) for text in above] == [
        "2 with eager():",
        "R301 a scope",
        "6 sess.close()",
        "R301 a new name R301 no session",
    ]


@pytest.mark.parametrize("width", [400, 900])
def test_a_narrow_window_has_one_column(opened, width):
    save([changed("a.py", OLD, NEW)])
    page = opened(viewport={"width": width, "height": 700})
    old, new = (page.locator(f"td.{side}", has_text="size =").bounding_box() for side in ("old", "new"))
    assert (old["x"], old["y"] + old["height"]) == pytest.approx((new["x"], new["y"]))
    assert new["width"] > 0.7 * width
    text = page.locator(".diff").inner_text()
    assert (text.count("def pad"), text.count("        id_pad_tag ="), text.count("id_pad_tag")) == (1, 1, 1)
