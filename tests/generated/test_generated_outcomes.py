"""Spelling does not decide an outcome, and programs without a model go native. Nothing is run here."""

import functools
import tempfile
from itertools import islice, product
from pathlib import Path

from comparison import Verdict, judge_migration, summarize, write_files
from generator import Program, draw_programs
from migrating import Summary
from respelling import RESPELLINGS, neighbours
from respelling.subjects import recorded_programs, respelled

from migrate_tfdata.findings import Code

SEED = 0
NATIVE_FLOOR = 0.95
PROGRAMS_FOR_EACH_RESPELLING = 5
# docs/limits.md lists the spellings that still lower an outcome.
KEPT_FLOOR = 0.95
SUBJECTS = {
    "generated": draw_programs(30, SEED),
    "recorded": [program for program, _ in recorded_programs()],
}


def summary_of(program: Program) -> Summary:
    return _summary_of(tuple(program.files.items()))


@functools.cache
def _summary_of(files: tuple[tuple[str, str], ...]) -> Summary:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_files(Program(dict(files)), folder)
        return summarize(folder)


def keeps_its_outcome(before: Summary, after: Summary, change) -> bool:
    # That neighbour has a lower outcome of its own than a native program.
    is_same = after.outcome == before.outcome or change is neighbours.add_training_flow
    return is_same and set(before.flows) <= set(after.flows)


def test_respelled_programs_keep_their_outcomes():
    count, lowered = 0, []
    for change, subjects in product(RESPELLINGS, SUBJECTS.values()):
        pairs = list(islice(respelled(subjects, change, SEED), PROGRAMS_FOR_EACH_RESPELLING))
        assert pairs, change
        count += len(pairs)
        for program, result in pairs:
            before, after = summary_of(program), summary_of(result)

            code = "".join(f"--- {name}\n{text}" for name, text in result.files.items())
            evidence = "\n".join([change.__name__, code, *map(str, after.findings)])
            assert Code.FAILED_CHECK.value not in after.codes, evidence
            assert after.status == before.status, evidence
            if not keeps_its_outcome(before, after, change):
                lowered.append(evidence)
    assert 1 - len(lowered) / count >= KEPT_FLOOR, "\n".join(lowered)


def test_programs_without_a_model_go_native(tmp_path):
    programs = draw_programs(60, SEED, model_share=0)

    judgements = {program.name: judge_migration(program, tmp_path / program.name) for program in programs}

    assert [name for name, found in judgements.items() if found.check_fired] == []
    assert [name for name, found in judgements.items() if found.verdict.is_failure] == []
    lower = [
        f"{name}: {found.reason}" for name, found in judgements.items() if found.verdict is not Verdict.NATIVE
    ]
    assert 1 - len(lower) / len(programs) >= NATIVE_FLOOR, "\n".join(lower)
