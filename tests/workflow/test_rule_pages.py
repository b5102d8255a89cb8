"""When a change to the codemod fails these, run `python tests/rule_examples.py` and read the diff."""

import pytest
from rule_examples import MANUAL, Examples

from migrate_tfdata.findings import Code
from migrate_tfdata.rules.manual import manual
from migrate_tfdata.rules.page import PAGES, page_of

DIFFERENTLY = "What can behave differently"
HEADINGS = {
    "E": ["What to do"],
    "M": ["What to do", DIFFERENTLY],
    "N": ["What to do", DIFFERENTLY],
    "R": ["When it refuses", DIFFERENTLY],
    "T": ["When it refuses", "What to do", DIFFERENTLY],
}
ABOUT_BUGS = (Code.INTERNAL_ERROR, Code.FAILED_CHECK)
# The file that M102 is about is not reported on, so it shows as the cause of another finding.
SHOWN_AS = {Code.OUTSIDE_PATHS: Code.FILE_KEPT}


def test_each_code_has_a_page_and_each_page_a_code():
    assert {path.name for path in PAGES.iterdir()} == {f"{code.value}.md" for code in Code}


@pytest.mark.parametrize("code", Code)
def test_a_page_has_its_sections(code):
    sections = page_of(code).sections
    assert list(sections) == ["", "Example", *HEADINGS[code.value[0]]]
    assert all(sections.values())


@pytest.mark.parametrize("code", [code for code in Code if code not in ABOUT_BUGS])
def test_the_example_is_what_the_command_does(code, tmp_path):
    examples, body = Examples(tmp_path), page_of(code).body
    assert examples.refreshed(body) == body
    assert SHOWN_AS.get(code, code) in examples.codes


def test_the_docs_have_the_same_pages():
    assert MANUAL.read_text() == manual()


@pytest.mark.parametrize("word", ["R304", "r304", "same-order"])
def test_explain_prints_the_page(command, word):
    done = command("explain", word)
    assert (done.status, done.out.splitlines()[0]) == (0, "R304 same-order")
    assert "\n    +from compat_shims.data import shuffle_then_repeat\n" in done.out
    assert f"\n{DIFFERENTLY}\n" in done.out


@pytest.mark.parametrize(("outcome", "heading"), [("looped", "R314 model-step"), ("bridged", "R310 bridge")])
def test_explain_prints_the_page_of_an_outcome(command, outcome, heading):
    assert command("explain", outcome).out.splitlines()[0] == heading


@pytest.mark.parametrize("start", ["", "T"])
def test_explain_lists_the_rules(command, start):
    listed = [line.split()[0] for line in command("explain", *start).out.splitlines()]
    assert listed == [code.value for code in Code if code.value.startswith(start)]


def test_explain_refuses_an_unknown_rule(command):
    done = command("explain", "same-odrer")
    assert (done.status, done.out, "did you mean `same-order`?" in done.err) == (2, "", True)
