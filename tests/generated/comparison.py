"""Migrate a generated program, and judge the result against what the original printed."""

import json
import re
import shutil
import tempfile
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from forked import Run, ScriptRunner
from generator import Program
from migrating import Summary, read_sources, run_codemod, same_line
from record_originals import run_program

from migrate_tfdata.findings import Code


class Verdict(Enum):
    NATIVE = "native"
    LOOPED = "looped"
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
    check_fired: bool
    new_run: Run | None = None


def write_files(program: Program, folder: Path) -> None:
    for name, text in program.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read_program(folder: Path) -> Program:
    return Program(
        {path.relative_to(folder).as_posix(): path.read_text() for path in sorted(folder.rglob("*.py"))}
    )


def summarize(folder: Path, *flags: str) -> Summary:
    """Migrate the folder. Each finding gets the path of its file."""
    result = run_codemod(folder, "--output-format", "json", *flags)
    files = json.loads(result.stdout)["files"]
    return Summary(
        result.return_value,
        [flow["outcome"] for file in files for flow in file["flows"]],
        [{**finding, "path": Path(file["path"]).name} for file in files for finding in file["findings"]],
    )


def judge_migration(program: Program, keep: Path, *flags: str, twice: bool = False) -> Judgement:
    """Judge by what the codemod says, and run nothing. `keep` gets the code of the first migration."""
    # Inside a repository, the codemod would read all the files round the program.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_files(program, folder)
        first = summarize(folder, *flags)
        shutil.copytree(folder, keep, ignore=shutil.ignore_patterns(".*"))
        verdict = _verdict(first)
        judgement = Judgement(
            verdict, _reason(first), _messages(first), Code.FAILED_CHECK.value in first.codes
        )
        if first.status or not twice:
            return judgement
        migrated = read_sources(folder)
        second = summarize(folder, *flags)
        if second.status == 0 and read_sources(folder) == migrated:
            return judgement
        shutil.copytree(folder, keep.with_name("second"), ignore=shutil.ignore_patterns(".*"))
    return judgement._replace(
        verdict=Verdict.UNSETTLED,
        reason=f"the second run exits {second.status}" if second.status else "the code changes again",
        messages=f"{judgement.messages}\nThe second run:\n{_messages(second)}",
    )


def judge(program: Program, expected: str, runner: ScriptRunner, keep: Path, *flags: str) -> Judgement:
    """Migrate twice, and run the code that the first migration left in `keep`."""
    judgement = judge_migration(program, keep, *flags, twice=True)
    if judgement.verdict in (Verdict.REPORTED, Verdict.INTERNAL_ERROR):
        return judgement
    run = run_program(runner, keep / "main.py")
    if reason := difference(run, expected):
        judgement = judgement._replace(verdict=Verdict.SILENTLY_WRONG, reason=reason)
    return judgement._replace(new_run=run)


def _verdict(summary: Summary) -> Verdict:
    if summary.status:
        return Verdict.REPORTED if summary.status == 1 else Verdict.INTERNAL_ERROR
    return Verdict(summary.outcome)


def _messages(summary: Summary) -> str:
    return "".join("{path}:{line}: {code} {message}\n".format(**finding) for finding in summary.findings)


def _reason(summary: Summary) -> str:
    """The finding that best explains the outcome, without lines and names, so that causes can be counted."""
    patterns = ["^E", "^[MT]", f"^{Code.FAILED_CHECK.value}"]
    # A file that only builds the model is on the shim in the better outcomes too.
    patterns.append(f"^{Code.SHIMMED.value}" if summary.outcome == "shimmed" else r"\b(bridged|looped)\b")
    for telling in patterns:
        for finding in summary.findings:
            text = f"{finding['code']} {finding['message']}".partition("; another run")[0]
            if re.search(telling, text):
                return re.sub(r"`[^`]*`", "`_`", re.sub(r" \(?line \d+\)?", "", text))
    return "no reason given"


def difference(run: Run, expected: str) -> str:
    if run.exit_code:
        errors = re.findall(r"^\s*[\w.]*(?:Error|Exception|Iteration)\b.*", run.stderr, re.MULTILINE)
        return f"exit {run.exit_code}: {(errors or [run.stderr[-200:]])[-1].strip()[:200]}"
    lines, expected_lines = run.stdout.splitlines(), expected.splitlines()
    for number, (line, expected_line) in enumerate(zip(lines, expected_lines, strict=False), 1):
        if not same_line(line, expected_line):
            return f"line {number} is {line[:70]!r}, not {expected_line[:70]!r}"
    return f"{len(lines)} lines, not {len(expected_lines)}" if len(lines) != len(expected_lines) else ""
