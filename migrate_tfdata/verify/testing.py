"""The check as an assertion."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Outcome, Verdict
from migrate_tfdata.verify.request import LIMIT, TIMEOUT_SECONDS, TOLERANCE, Request
from migrate_tfdata.verify.text import describe

_Name: TypeAlias = str | os.PathLike[str]


def assert_equivalent(
    first: _Name,
    second: _Name | None = None,
    /,
    *,
    args: Sequence[str] = (),
    against: _Name | None = None,
    tf1_python: _Name | None = None,
    samples: bool = False,
    partial: bool = False,
    limit: int = LIMIT,
    timeout: float = TIMEOUT_SECONDS,
    tolerance: float = TOLERANCE,
    record: _Name | None = None,
    logs: _Name | None = None,
    cwd: _Name | None = None,
) -> Outcome:
    """Do what `migrate-tfdata verify [OLD] NEW` does, and fail unless the programs are equivalent."""
    __tracebackhide__ = True
    old, new = (None, first) if second is None else (os.fspath(first), second)
    request = Request(
        os.fspath(new),
        old,
        args=args,
        against=None if against is None else os.fspath(against),
        tf1_python=None if tf1_python is None else os.fspath(tf1_python),
        samples=samples,
        partial=partial,
        limit=limit,
        timeout=timeout,
        tolerance=tolerance,
        record=None if record is None else Path(record),
        logs=None if logs is None else Path(logs),
        cwd=None if cwd is None else Path(cwd),
    )
    outcome = check(request)
    if outcome.verdict is not Verdict.EQUIVALENT:
        raise AssertionError(describe(outcome))
    return outcome
