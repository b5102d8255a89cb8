"""Migrate a generated program, and judge the result against what the original printed."""

import re
import shutil
import tempfile
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from forked import Run, ScriptRunner
from generator import Program
from migrating import read_sources, run_codemod, same_line
from record_originals import run_program

from migrate_tfdata.findings import Code


class Verdict(Enum):
    NATIVE = "native"
    BRIDGED = "bridged"
    SHIMMED = "shimmed"
    REPORTED = "reported with exit 1"
    INTERNAL_ERROR = "internal error"
    UNSETTLED = "unsettled"
    SILENTLY_WRONG = "silently wrong"

    @property
    def is_failure(self) -> bool:
        return self in (Verdict.INTERNAL_ERROR, Verdict.UNSETTLED, Verdict.SILENTLY_WRONG)


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str
    messages: str
    new_run: Run | None = None


def write_files(program: Program, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in program.files.items():
        (folder / name).write_text(text)


def judge(program: Program, expected: str, runner: ScriptRunner, keep: Path, *flags: str) -> Judgement:
    """The code is left in `keep` as the first migration wrote it."""
    # Inside a repository, the codemod would read all the files round the program.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_files(program, folder)
        first = run_codemod(folder, *flags)
        messages = first.output.replace(f"{folder}/", "")
        shutil.copytree(folder, keep, ignore=shutil.ignore_patterns(".*"))
        if first.return_value:
            verdict = Verdict.REPORTED if first.return_value == 1 else Verdict.INTERNAL_ERROR
            return Judgement(verdict, _first_finding(messages, r"[EMT]\d+"), messages)
        migrated = read_sources(folder)
        second = run_codemod(folder, *flags)
        is_settled = second.return_value == 0 and read_sources(folder) == migrated
        if not is_settled:
            messages += "\nThe second run:\n" + second.output.replace(f"{folder}/", "")
            shutil.copytree(folder, keep.with_name("second"), ignore=shutil.ignore_patterns(".*"))

    run = run_program(runner, keep / "main.py")
    if difference := _difference(run, expected):
        return Judgement(Verdict.SILENTLY_WRONG, difference, messages, run)
    if not is_settled:
        reason = (
            f"the second run exits {second.return_value}" if second.return_value else "the code changes again"
        )
        return Judgement(Verdict.UNSETTLED, reason, messages, run)
    if re.search(r"\b[1-9]\d* shimmed", messages):
        return Judgement(Verdict.SHIMMED, _first_finding(messages, Code.SHIMMED.value), messages, run)
    is_bridged = re.search(r"\b[1-9]\d* bridged", messages)
    return Judgement(Verdict.BRIDGED if is_bridged else Verdict.NATIVE, "", messages, run)


def _first_finding(messages: str, code: str) -> str:
    """Without line numbers and names, so that equal causes can be counted."""
    finding = re.search(rf": ({code} .*?)(; another run|\n)", messages)
    return (
        re.sub(r"`[^`]*`", "`_`", re.sub(r" \(line \d+\)", "", finding[1])) if finding else "no reason given"
    )


def _difference(run: Run, expected: str) -> str:
    if run.exit_code:
        errors = re.findall(r"^\s*[\w.]*(?:Error|Exception|Iteration)\b.*", run.stderr, re.MULTILINE)
        return f"exit {run.exit_code}: {(errors or [run.stderr[-200:]])[-1].strip()[:200]}"
    lines, expected_lines = run.stdout.splitlines(), expected.splitlines()
    for number, (line, expected_line) in enumerate(zip(lines, expected_lines, strict=False), 1):
        if not same_line(line, expected_line):
            return f"line {number} is {line[:70]!r}, not {expected_line[:70]!r}"
    return f"{len(lines)} lines, not {len(expected_lines)}" if len(lines) != len(expected_lines) else ""
