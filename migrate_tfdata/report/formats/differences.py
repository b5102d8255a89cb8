"""A check's results in words, for the formats that have no structure for them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from migrate_tfdata.wording import counted

if TYPE_CHECKING:
    from migrate_tfdata.verify.outcome import Difference, Observation, Outcome


def whereabouts(seen: "Observation") -> str:
    parts = {
        "pass": seen.pass_number,
        "element": seen.element,
        "pipeline at": seen.pipeline,
        "used at": seen.used_at,
    }
    return ", ".join(f"{words} {value}" for words, value in parts.items() if value is not None)


def difference_lines(difference: "Difference") -> Iterator[str]:
    if difference.feature:
        yield f"feature: {difference.feature}"
    for side, seen in (("old", difference.old), ("new", difference.new)):
        where = whereabouts(seen)
        yield f"{side}: {seen.value}" + f" ({where})" * bool(where)
    if difference.cause:
        yield f"likely cause: {difference.cause}"


def coverage(check: "Outcome") -> str:
    compared = f"{counted(check.elements, 'element')} and {counted(check.values, 'value')}"
    return f"Compared {compared}. Baseline: {check.baseline.name}."
