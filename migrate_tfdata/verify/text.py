"""An outcome as lines for a terminal or a failed test."""

from migrate_tfdata.verify.outcome import Difference, Observation, Outcome, Verdict
from migrate_tfdata.wording import counted, harmless


def describe(outcome: Outcome) -> str:
    matched = f"{counted(outcome.elements, 'element')} and {counted(outcome.values, 'value')} matched"
    if outcome.verdict is Verdict.EQUIVALENT:
        lines = [f"equivalent: {matched}"]
    elif outcome.verdict is Verdict.DIFFERENT:
        lines = [line for difference in outcome.differences for line in _difference(difference)]
        lines.append(f"before it: {matched}")
    else:
        lines = [f"not checked: {outcome.problem}"] + [f"before that: {matched}"] * bool(outcome.elements)
    if outcome.baseline.blind_spots:
        lines.append(f"baseline: {outcome.old}, run on {outcome.baseline.name}, which cannot show")
        lines += [f"  - {spot}" for spot in outcome.baseline.blind_spots]
    lines += [f"not reached: {gap}" for gap in outcome.not_reached]
    if outcome.unprotected:
        lines.append(f"not protected: {outcome.unprotected}")
    return "\n".join(map(harmless, lines))


def _difference(difference: Difference) -> list[str]:
    lines = [f"different: {difference.summary}"]
    if difference.feature:
        lines.append(f"  feature: {difference.feature}")
    for name, seen in ("old", difference.old), ("new", difference.new):
        lines += [f"  {name}: {_whereabouts(seen)}", f"       {seen.value}"]
    return lines + [f"  likely cause: {difference.cause}"] * bool(difference.cause)


def _whereabouts(seen: Observation) -> str:
    parts = {
        "pipeline at": seen.pipeline,
        "pass": seen.pass_number,
        "element": seen.element,
        "used at": seen.used_at,
    }
    return ", ".join(f"{label} {part}" for label, part in parts.items() if part) or "the whole run"
