"""SARIF 2.1.0, for code scanning services and editors."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from migrate_tfdata.findings import Code, Severity
from migrate_tfdata.report.formats.differences import difference_lines
from migrate_tfdata.report.formats.json import as_bytes
from migrate_tfdata.report.model import Place, Remark, Report
from migrate_tfdata.rules.page import page_of

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "SRCROOT"
_VERIFY_RULE: dict[str, object] = {
    "id": "verify",
    "name": "same-data",
    "shortDescription": {"text": "Two programs consume the same data"},
    "fullDescription": {
        "text": "`migrate-tfdata verify` ran both programs, and compared what they consumed."
    },
    "help": {"text": "A failure shows the first difference, or says why nothing could be compared."},
    "defaultConfiguration": {"level": "error"},
}


def render(report: Report) -> bytes:
    rules = list(map(_rule, report.codes))
    if report.checks:
        rules.append(_VERIFY_RULE)
    driver = {"name": "migrate-tfdata", "version": report.version, "rules": rules}
    invocation = {
        "executionSuccessful": report.status != Severity.FAILED.value,
        "exitCode": report.status,
        "toolExecutionNotifications": [
            {"level": "warning", "message": _message(warning)} for warning in report.warnings
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "originalUriBaseIds": {_BASE: {"uri": report.checkout.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [*_results(report), *_verdicts(report)],
    }
    return as_bytes({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _level(code: Code) -> str:
    return "note" if code.severity is Severity.NOTE else "error"


def _rule(code: Code) -> dict[str, object]:
    page = page_of(code)
    return {
        "id": code.value,
        "name": page.name,
        "shortDescription": _message(page.title),
        "fullDescription": _message(page.summary),
        "help": {"text": page.body, "markdown": page.markdown},
        "defaultConfiguration": {"level": _level(code)},
    }


def _results(report: Report) -> Iterator[dict[str, object]]:
    seen: Counter[str] = Counter()
    for file in report.files:
        remarks = [(found, _level(found.code)) for found in file.findings]
        # An edit that has been made is no longer in the code.
        remarks += [(edit, "warning") for edit in file.edits if report.is_pending]
        for remark, level in remarks:
            key = _fingerprint(report, remark)
            seen[key] += 1
            where = f"{remark.place.within_file}: " if remark.place.cell else ""
            yield {
                "ruleId": remark.code.value,
                "ruleIndex": report.codes.index(remark.code),
                "level": level,
                "message": _message(where + remark.message),
                "locations": [_location(report, remark.place)],
                "partialFingerprints": {"sourceLine/v1": f"{key}:{seen[key]}"},
            }


def _verdicts(report: Report) -> Iterator[dict[str, object]]:
    rule = {"ruleId": _VERIFY_RULE["id"], "ruleIndex": len(report.codes)}
    program = Place(report.checked_file, 0, 1, 1)
    for check in report.checks:
        summary = f"{check.old} and {check.new}: {check.verdict.value}"
        if check.problem or not check.differences:
            text = f"{summary}: {check.problem}" if check.problem else summary
            kind, level = ("fail", "error") if check.verdict.exit_status else ("pass", "none")
            yield rule | {
                "kind": kind,
                "level": level,
                "message": _message(text),
                "locations": [_location(report, program)],
            }
        for difference in check.differences:
            lines = [f"{summary}: {difference.summary}", *difference_lines(difference)]
            place = program
            if seen := difference.new.pipeline or difference.new.used_at:
                place = Place(os.path.relpath(seen.path, report.base), 0, max(seen.line, 1), 1)
            yield rule | {
                "level": "error",
                "message": _message("\n".join(lines)),
                "locations": [_location(report, place)],
            }


def _fingerprint(report: Report, remark: Remark) -> str:
    """It stays the same when lines are added above, so that a dismissed alert stays dismissed."""
    words = ascii((report.in_checkout(remark.place.file), remark.code.value, remark.excerpt))
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def _location(report: Report, place: Place) -> dict[str, object]:
    # A cell's line is no line of the notebook's JSON.
    region = (
        {"startLine": 1} if place.cell else {"startLine": place.line, "startColumn": max(place.column, 1)}
    )
    artifact = {"uri": quote(os.fsencode(report.in_checkout(place.file))), "uriBaseId": _BASE}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> dict[str, str]:
    """In SARIF, `{0}` is a placeholder and `[a](b)` is a link."""
    if "](" in text:
        text = text.replace("[", r"\[").replace("]", r"\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
