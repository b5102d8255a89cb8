"""What a run prints: its findings, its diff, its progress and its summary."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager

import click

from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.report.run import Extent, FileStatus, Run
from migrate_tfdata.result import Flow, Outcome
from migrate_tfdata.terminal import emit, shown, tell
from migrate_tfdata.wording import counted, harmless

PROGRESS_DELAY_SECONDS = 1.0
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(diff: bytes) -> None:
    if not sys.stdout.isatty():
        emit(diff)
        return
    for line in diff.decode(errors="replace").removesuffix("\n").split("\n"):
        text = harmless(line.removesuffix("\r").expandtabs())
        click.secho(text, fg=_DIFF_COLOURS.get(line[:1]), color=not os.environ.get("NO_COLOR"))


def print_findings(findings: Iterable[Finding], *, to_stderr: bool = False) -> None:
    rows = {
        (shown(item.path), item.cell or 0, item.line, item.column, item.code.value, item.message)
        for item in findings
    }
    for path, cell, line, column, code, message in sorted(rows):
        place = f"{path}:cell {cell}" if cell else path
        print_line(f"{place}:{line}:{column}: {code} {message}", to_stderr=to_stderr)


def print_line(text: str, *, to_stderr: bool = False) -> None:
    if to_stderr:
        tell(text)
    else:
        emit(f"{harmless(text)}\n".encode(sys.stdout.encoding, "backslashreplace"))


def file_summary(run: Run) -> str:
    statuses = run.file_statuses()
    counts = Counter(statuses.values())
    extents = Counter(run.extents().values())
    verb = "to rewrite" if run.is_pending else "rewritten"
    changed = {
        f"partly {verb}": extents[Extent.PARTLY],
        "to mark with a TODO" if run.is_pending else "marked with a TODO": extents[Extent.COMMENTS],
    }
    details = ", ".join(f"{number} {words}" for words, number in changed.items() if number)
    manual = counts[FileStatus.NEEDS_PERSON]
    return (
        f"{counted(len(statuses), 'file')}: {counts[FileStatus.REWRITTEN]} {verb}, "
        f"{counts[FileStatus.UNCHANGED]} unchanged, "
        f"{manual} {'needs' if manual == 1 else 'need'} a person{f' ({details})' if details else ''}, "
        f"{counts[FileStatus.FAILED]} failed"
    )


def pending_changes(run: Run) -> Iterator[str]:
    """A line for each file that would change, in the words that the summary counts it under."""
    phrases = {
        Extent.WHOLLY: "would rewrite",
        Extent.PARTLY: "would partly rewrite",
        Extent.COMMENTS: "would add a TODO to",
    }
    return (f"{phrases[extent]} {shown(path)}" for path, extent in run.extents().items())


def suppressed_summary(suppressed: Counter[Code]) -> str:
    listed = ", ".join(f"{suppressed[code]} {code.value}" for code in Code if suppressed[code])
    return f"{counted(suppressed.total(), 'finding')} turned off: {listed}"


def flow_summary(flows: Collection[Flow]) -> str:
    counts = Counter(flow.outcome for flow in flows)
    listed = ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome)
    return f"{counted(len(flows), 'flow')}: {listed}"


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each file. The bar appears once the run has proved long."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    due = time.monotonic() + PROGRESS_DELAY_SECONDS
    update: Callable[[int], None] | None = None
    done = 0

    def advance() -> None:
        nonlocal update, done
        done += 1
        if update:
            update(1)
        elif time.monotonic() >= due:
            bar = click.progressbar(length=total, label="Reading", show_pos=True, file=sys.stderr)
            update = stack.enter_context(bar).update
            update(done)

    with ExitStack() as stack:
        yield advance
