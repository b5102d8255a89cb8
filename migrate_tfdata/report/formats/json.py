"""The model as JSON, for scripts."""

import json
from dataclasses import asdict

from migrate_tfdata.report.model import FileReport, Place, Remark, Report
from migrate_tfdata.report.run import FileStatus
from migrate_tfdata.result import Outcome

# It goes up when a key is removed or changes its meaning.
FORMAT_VERSION = 1


def render(report: Report) -> bytes:
    document = {
        "format": FORMAT_VERSION,
        "version": report.version,
        "exit_status": report.status,
        "pending": report.is_pending,
        "summary": {
            "flows": {outcome.value: report.flow_counts[outcome] for outcome in Outcome},
            "files": {status.name.lower(): report.file_counts[status] for status in FileStatus},
            "turned_off": {code.value: count for code, count in report.suppressed.items()},
        },
        "warnings": report.warnings,
        "files": [_file(file) for file in report.files],
        "groups": sorted({file.group for file in report.files if len(file.group) > 1}),
        "checks": [asdict(check) | {"verdict": check.verdict.value} for check in report.checks],
    }
    return as_bytes(document)


def as_bytes(document: object) -> bytes:
    # Escaped to ASCII, since a file name need not be valid Unicode.
    return (json.dumps(document, indent=2) + "\n").encode()


def _file(file: FileReport) -> dict[str, object]:
    return {
        "path": file.name,
        "status": file.status.name.lower(),
        "flows": [
            _place(flow.place) | {"outcome": flow.outcome.value, "stages": asdict(flow.stages)}
            for flow in file.flows
        ],
        "findings": [_finding(found) for found in file.findings],
        "edits": [_remark(edit) for edit in file.edits],
        "diff": "".join(f"{line}\n" for comparison in file.comparisons for line in comparison.unified()),
    }


def _finding(found: Remark) -> dict[str, object]:
    cause = {"path": found.cause.place.file} | _place(found.cause.place) if found.cause else None
    return _remark(found) | {"severity": found.code.severity.name.lower(), "cause": cause}


def _remark(remark: Remark) -> dict[str, object]:
    return _place(remark.place) | {"code": remark.code.value, "message": remark.message}


def _place(place: Place) -> dict[str, object]:
    return {"cell": place.cell or None, "line": place.line, "column": place.column}
