"""Run the command in this process, and compare what programs print."""

import json
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from click.testing import CliRunner, Result

from migrate_tfdata.cli import rewrite
from migrate_tfdata.findings import Code
from migrate_tfdata.result import Outcome

DECIMAL = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+e[-+]\d+)")
TOLERANCE = 1e-4


def run_codemod(path: Path, *options: str) -> Result:
    return CliRunner().invoke(rewrite, [str(path), *options], catch_exceptions=False, standalone_mode=False)


def migrate(path: Path, *options: str) -> Result:
    result = run_codemod(path, *options)
    # For a user the shim is a safe way out. Here a failed output check is a bug.
    assert Code.FAILED_CHECK.value not in result.output, result.output
    return result


class Summary(NamedTuple):
    status: int
    flows: list[str]
    findings: list[dict[str, Any]]

    @property
    def codes(self) -> list[str]:
        return [finding["code"] for finding in self.findings]

    @property
    def outcome(self) -> str:
        """The lowest outcome of any flow."""
        without_flows = "shimmed" if Code.SHIMMED.value in self.codes else "native"
        return max(self.flows, key=[outcome.value for outcome in Outcome].index, default=without_flows)


def migrate_and_summarize(path: Path, *options: str) -> Summary:
    result = migrate(path, "--output-format", "json", *options)
    files = json.loads(result.stdout)["files"]
    return Summary(
        result.return_value,
        [flow["outcome"] for file in files for flow in file["flows"]],
        [finding for file in files for finding in file["findings"]],
    )


def read_sources(folder: Path) -> dict[Path, bytes]:
    """Read the code, without the originals that the command keeps."""
    return {path: path.read_bytes() for path in folder.rglob("*.py") if ".migrate-tfdata" not in path.parts}


def without_todos(code: str) -> str:
    """A TODO comment may go on for several lines."""
    return re.sub(r"(?m)^[ \t]*# TODO\(migrate-tfdata\).*\n(?:[ \t]*#.*\n)*", "", code)


def same_line(actual: str, expected: str) -> bool:
    """Compare text and integers exactly, and decimals within the tolerance."""
    ours, theirs = DECIMAL.split(actual), DECIMAL.split(expected)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(our), float(their), rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        for our, their in zip(ours[1::2], theirs[1::2], strict=True)
    )


def assert_same_output(actual: str, expected: str) -> None:
    lines, expected_lines = actual.splitlines(), expected.splitlines()
    # Lines that are close enough are made equal, so that a failure shows only real differences.
    for number, (line, expected_line) in enumerate(zip(lines, expected_lines, strict=False)):
        if same_line(line, expected_line):
            lines[number] = expected_line
    assert lines == expected_lines
