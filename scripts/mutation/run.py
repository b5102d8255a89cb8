"""Plant mistakes in right migrations, and count those that `verify` passes.

Each old side is recorded once. A mutant that passes is run again without `verify`, beside the right
migration, to see whether its data, its weights or its losses have changed at all.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[1]))
sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))

from forked import ScriptRunner
from mutation.programs import STYLES, Case, make_case, mistakes

from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.text import describe

RIGHT_PASSED, RIGHT_REFUSED = "right, passed", "right, refused"
CAUGHT, UNCHECKED, HARMLESS, MISSED = "mutant, different", "mutant, not checked", "mutant, harmless", "MISSED"


class Trial(NamedTuple):
    style: str
    mistake: str
    result: str
    verdict: str


def trials(case: Case, count: int, chance: random.Random, runner: ScriptRunner) -> Iterator[Trial]:
    """The right migration, and then `count` mutants of it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "old.py").write_text(case.old())
        (folder / "new.py").write_text(case.new())
        outcome = check(Request("new.py", "old.py", record=Path("recording"), cwd=folder))
        is_passed = outcome.verdict is Verdict.EQUIVALENT
        yield Trial(case.style, "none", RIGHT_PASSED if is_passed else RIGHT_REFUSED, describe(outcome))
        # To refuse a mutant of what is refused anyway would prove nothing.
        for label, mistake in chance.sample(list(mistakes(case, chance).items()), count) if is_passed else ():
            (folder / "new.py").write_text(case.new(mistake))
            outcome = check(Request("new.py", against="recording", cwd=folder))
            result = CAUGHT if outcome.verdict is Verdict.DIFFERENT else UNCHECKED
            if outcome.verdict is Verdict.EQUIVALENT:
                right, mutant = (_audit(case.audited(change), folder, runner) for change in (None, mistake))
                result = HARMLESS if right == mutant else MISSED
            yield Trial(case.style, label, result, describe(outcome))


def _audit(source: str, folder: Path, runner: ScriptRunner) -> str:
    (folder / "audit.py").write_text(source)
    run = runner.run(folder / "audit.py", folder)
    if run.exit_code:
        raise RuntimeError(run.stderr)
    return run.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=6, help="right migrations in each style")
    parser.add_argument("--mutants", type=int, default=15, help="of each right migration")
    parser.add_argument("--style", action="append", choices=STYLES, help="only this one; may be repeated")
    options = parser.parse_args()
    runner, counts = ScriptRunner(["tensorflow"]), Counter[str]()
    for number in range(options.cases):
        for style in options.style or STYLES:
            chance = random.Random(f"{options.seed} {style} {number}")
            for trial in trials(make_case(style, chance), options.mutants, chance, runner):
                counts[trial.result] += 1
                detail = trial.verdict if trial.result == RIGHT_REFUSED else trial.verdict.splitlines()[0]
                print(f"{style} {number}, {trial.mistake}: {trial.result}: {detail}", flush=True)
    print("; ".join(f"{result}: {count}" for result, count in sorted(counts.items())))
    return int(
        counts[MISSED] > 0 or counts[RIGHT_REFUSED] > 0.03 * (counts[RIGHT_PASSED] + counts[RIGHT_REFUSED])
    )


if __name__ == "__main__":
    sys.exit(main())
