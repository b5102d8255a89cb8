"""Fill the templates."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from migrate_tfdata.report.console import suppressed_summary
from migrate_tfdata.report.formats.differences import coverage, whereabouts
from migrate_tfdata.report.formats.html.anchors import Anchors
from migrate_tfdata.report.formats.html.side_by_side import sections
from migrate_tfdata.report.formats.html.text import prose, shown
from migrate_tfdata.report.model import MEANINGS, Report
from migrate_tfdata.report.run import FileStatus
from migrate_tfdata.result import Outcome
from migrate_tfdata.rules.page import page_of
from migrate_tfdata.wording import counted

_TEMPLATES = Path(__file__).with_name("templates")
_Kind = TypeVar("_Kind", Outcome, FileStatus)


class Share(NamedTuple):
    """One part of a stacked bar, in per cent."""

    kind: Outcome | FileStatus
    number: int
    start: float
    width: float


def render(report: Report) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"prose": prose, "counted": counted, "page": page_of}
    helpers = (sections, coverage, whereabouts, suppressed_summary, compared_stages)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("report.css", "report.js"))
    page = environment.get_template("report.html").render(
        report=report,
        files=report.in_review_order,
        anchors=Anchors(report),
        meanings=MEANINGS,
        flow_shares=list(_shares(Outcome, report.flow_counts)),
        file_shares=list(_shares(FileStatus, report.file_counts)),
        style=Markup(style),
        script=Markup(script),
        # Should any source text get past the escaping, the browser will still not run it or fetch for it.
        policy=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
    return page.encode()


def compared_stages(own: tuple[str, ...], other: tuple[str, ...]) -> list[tuple[str, bool]]:
    """Each of the stages, and whether the other side lacks it."""
    blocks = SequenceMatcher(None, own, other).get_matching_blocks()
    shared = {index for start, _, size in blocks for index in range(start, start + size)}
    return [(stage, index not in shared) for index, stage in enumerate(own)]


def _shares(kinds: Iterable[_Kind], counts: Counter[_Kind]) -> Iterator[Share]:
    start = 0.0
    for kind in kinds:
        width = 100 * counts[kind] / (counts.total() or 1)
        yield Share(kind, counts[kind], start, width)
        start += width


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
