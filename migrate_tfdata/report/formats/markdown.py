"""A pull request comment. What matters most gets its room first, and the end says what did not fit."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from migrate_tfdata.findings import Code, Severity
from migrate_tfdata.report.console import suppressed_summary
from migrate_tfdata.report.formats.differences import coverage, difference_lines
from migrate_tfdata.report.formats.markdown_text import block, code, prose
from migrate_tfdata.report.model import MEANINGS, FileReport, PlacedFlow, Remark, Report
from migrate_tfdata.report.run import FileStatus
from migrate_tfdata.rules.page import page_of
from migrate_tfdata.wording import counted, harmless

if TYPE_CHECKING:
    from migrate_tfdata.verify.outcome import Outcome as Check

# GitHub takes 65,536 characters. The rest is for headings, the last line and whoever posts the comment.
MAX_BYTES = 60_000


@dataclass
class _Section:
    heading: str
    noun: str
    first_bytes: int
    """The most that it takes before the later sections have had their turn."""
    items: list[str]
    kept: set[int] = field(default_factory=set)

    def fill(self, room: int) -> int:
        """Passes over items that are too long, and returns the bytes that it took."""
        taken = 0
        for index, item in enumerate(self.items):
            if index not in self.kept and taken + (size := len(item.encode())) <= room:
                self.kept.add(index)
                taken += size
        return taken

    def __str__(self) -> str:
        return f"\n### {self.heading}\n\n" + "".join(self.items[index] for index in sorted(self.kept))


def render(report: Report) -> bytes:
    text = f"## migrate-tfdata: {report.headline}\n" + "".join(_counts(report))
    sections = _sections(report)
    room = MAX_BYTES - len(text.encode())
    for section in sections:
        room -= section.fill(min(room, section.first_bytes))
    for section in sections:
        room -= section.fill(room)
    text += "".join(str(section) for section in sections if section.kept)
    if left_out := [
        f"{missing} of {counted(len(section.items), section.noun)}"
        for section in sections
        if (missing := len(section.items) - len(section.kept))
    ]:
        text += (
            f"\n**Left out to fit a comment:** {', '.join(left_out)}. "
            "The `.html` and `.json` reports have everything.\n"
        )
    return text.encode()


def _sections(report: Report) -> list[_Section]:
    files = report.in_review_order
    needs = [_remark(found) for some in report.for_a_person.values() for found in some]
    notes = [_remark(found) for found in report.findings if found.code.severity is Severity.NOTE]
    applied = {edit.code for file in files for edit in file.edits}
    caveats = [_caveats(rule) for rule in Code if rule in applied]
    return [
        _Section("Verification", "verdict", MAX_BYTES, list(map(_check, report.checks))),
        _Section("Needs a person", "finding", 24_000, needs),
        _Section("Warnings", "warning", 2_000, [f"- {prose(warning)}\n" for warning in report.warnings]),
        _Section("Flows", "flow", 10_000, [_flow(flow) for file in files for flow in file.flows]),
        _Section("Notes", "note", 6_000, notes),
        _Section("What can behave differently", "rule", 6_000, caveats),
        _Section("Changes", "diff", MAX_BYTES, [_change(file) for file in files if file.replacement]),
    ]


def _counts(report: Report) -> Iterator[str]:
    if report.flow_counts:
        yield "\n| Outcome | Flows | |\n|---|--:|---|\n"
        for outcome, meaning in MEANINGS.items():
            yield f"| {outcome.value} | {report.flow_counts[outcome]} | {meaning} |\n"
    if total := report.file_counts.total():
        listed = ", ".join(f"{report.label(status)}: {report.file_counts[status]}" for status in FileStatus)
        yield f"\n{counted(total, 'file')} ({listed}).\n"
    if report.suppressed:
        yield f"\n{suppressed_summary(report.suppressed)}.\n"


def _check(check: "Check") -> str:
    text = f"**{check.verdict.value.capitalize()}:** {code(check.old)} and {code(check.new)}. "
    text += f"{prose(coverage(check))}\n\n"
    if check.problem:
        text += block(check.problem.splitlines(), "text") + "\n"
    for difference in check.differences:
        lines = (
            line for part in (difference.summary, *difference_lines(difference)) for line in part.splitlines()
        )
        text += block(lines, "text") + "\n"
    text += "".join(f"- Not reached: {prose(gap)}\n" for gap in check.not_reached)
    if check.unprotected:
        text += f"- Not protected: {prose(check.unprotected)}\n"
    return text + "".join(f"- Cannot show: {prose(gap)}\n" for gap in check.baseline.blind_spots) + "\n"


def _remark(remark: Remark) -> str:
    return f"- {code(str(remark.place))} **{remark.code.value}** {prose(remark.message)}\n"


def _flow(flow: PlacedFlow) -> str:
    before, after = (
        code(" → ".join(stages)) if stages else "" for stages in (flow.stages.before, flow.stages.after)
    )
    stages = f": {before}" * bool(before) + f", now {after}" * (after not in ("", before))
    return f"- {code(str(flow.place))} **{flow.outcome.value}**{stages}\n"


def _caveats(rule: Code) -> str:
    return f"- **{rule.value}** {' '.join(page_of(rule).caveats)}\n"


def _change(file: FileReport) -> str:
    places: dict[tuple[Code, str], list[str]] = {}
    for edit in file.edits:
        places.setdefault((edit.code, edit.message), []).append(edit.place.within_file)
    reasons = "".join(
        f"- **{rule.value}** {prose(message)} ({first}{f' and {len(others)} more' * bool(others)})\n"
        for (rule, message), (first, *others) in places.items()
    )
    diff = block((line for comparison in file.comparisons for line in comparison.unified()), "diff")
    summary = f"<code>{escape(harmless(file.name))}</code> +{file.added} -{file.removed}"
    return f"<details><summary>{summary}</summary>\n\n{reasons}\n{diff}\n</details>\n\n"
