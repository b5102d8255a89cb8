"""Check the codemod on generated TF1 programs, against what they print on real TensorFlow 1.15.5.

Each program has a folder DIR/NAME with the original in old/ and its cached run in old.json. One that fails,
falls short of its best outcome or is named by --only also has new/, messages.txt and, if it was run, old.txt
and new.txt. The exit status is 1 if any fails, or if the output check fires.
"""

import argparse
import functools
import json
import os
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path[:0] = [str(TESTS / "generated"), str(TESTS)]

from comparison import Judgement, Verdict, judge, judge_migration, read_program, write_files  # noqa: E402
from forked import Run, ScriptRunner  # noqa: E402
from generator import MODEL_SHARE, draw_programs  # noqa: E402

REASONS_SHOWN = 10
MODEL_SHARES = {"mixed": MODEL_SHARE, "with": 1.0, "without": 0.0}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument(
        "--models", choices=MODEL_SHARES, default="mixed", help="programs with or without a model"
    )
    parser.add_argument(
        "--tf1-python", metavar="PATH", help="a Python with TensorFlow 1.15.5, for what is not cached"
    )
    parser.add_argument("--keep", required=True, type=Path, metavar="DIR")
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--only", nargs="+", metavar="NAME", help="take these programs of DIR, and draw none")
    chosen.add_argument("--stored", action="store_true", help="take the programs of DIR, and draw none")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record-only", action="store_true", help="run the originals, and migrate nothing")
    mode.add_argument("--migrate-only", action="store_true", help="count the outcomes, and run nothing")
    parser.add_argument("--optimize", action="store_true", help="migrate with --optimize")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    arguments = parser.parse_args()
    arguments.keep = arguments.keep.resolve()
    for name in arguments.only or []:
        if not (arguments.keep / name / "old" / "main.py").exists():
            parser.error(f"{arguments.keep} has no program named {name}")
    if arguments.stored and not any(arguments.keep.glob("*/old/main.py")):
        parser.error(f"{arguments.keep} has no programs")
    return arguments


def choose_programs(arguments: argparse.Namespace) -> list[Path]:
    """Return the folder of each."""
    if arguments.only:
        return [arguments.keep / name for name in arguments.only]
    if arguments.stored:
        folders = [old.parent for old in sorted(arguments.keep.glob("*/old"))]
        if arguments.models == "mixed":
            return folders
        return [folder for folder in folders if has_model(folder) == (arguments.models == "with")]
    programs = draw_programs(arguments.count, arguments.seed, MODEL_SHARES[arguments.models])
    for program in programs:
        write_files(program, arguments.keep / program.name / "old")
    return [arguments.keep / program.name for program in programs]


@functools.cache
def has_model(folder: Path) -> bool:
    return read_program(folder / "old").has_model


def falls_short(folder: Path, judgement: Judgement) -> bool:
    best = (Verdict.NATIVE, Verdict.LOOPED) if has_model(folder) else (Verdict.NATIVE,)
    return judgement.verdict not in best


def record_originals(folders: list[Path], python: str | None, jobs: int) -> None:
    missing = [str(folder / "old") for folder in folders if not (folder / "old.json").exists()]
    if missing and not python:
        sys.exit(f"{len(missing)} originals have not been run yet, so --tf1-python is needed.")
    command = [python, str(TESTS / "generated" / "record_originals.py")]
    recorders = [subprocess.Popen(command + missing[job::jobs]) for job in range(min(jobs, len(missing)))]
    statuses = [recorder.wait() for recorder in recorders]
    if any(statuses):
        sys.exit("The originals could not be run.")


def original_run(folder: Path) -> Run:
    return Run(**json.loads((folder / "old.json").read_text()))


@functools.cache
def tf2_runner() -> ScriptRunner:
    # A forked child imports this script again, and with it these libraries.
    return ScriptRunner(preload=["tensorflow", "tf_keras", "hypothesis", "pytest", "migrate_tfdata.cli"])


def compare(folder: Path, *, runs: bool, keeps_all: bool, flags: list[str]) -> Judgement:
    for stale in "new", "second":
        shutil.rmtree(folder / stale, ignore_errors=True)
    for stale in "old.txt", "new.txt", "messages.txt":
        (folder / stale).unlink(missing_ok=True)
    program = read_program(folder / "old")
    if runs:
        judgement = judge(program, original_run(folder).stdout, tf2_runner(), folder / "new", *flags)
    else:
        judgement = judge_migration(program, folder / "new", *flags)
    if keeps_all or falls_short(folder, judgement):
        (folder / "messages.txt").write_text(judgement.messages)
        if run := judgement.new_run:
            (folder / "old.txt").write_text(original_run(folder).stdout)
            (folder / "new.txt").write_text(run.stdout + (run.stderr if run.exit_code else ""))
    else:
        shutil.rmtree(folder / "new")
    return judgement


def print_counts(judgements: dict[Path, Judgement]) -> None:
    plain = Counter(found.verdict for folder, found in judgements.items() if not has_model(folder))
    models = Counter(found.verdict for folder, found in judgements.items() if has_model(folder))
    print(f"\n{'':22}{'no model':>9}{'model':>9}")
    for verdict in Verdict:
        print(f"{verdict.value:22}{plain[verdict]:9}{models[verdict]:9}")
    print(f"{'all':22}{plain.total():9}{models.total():9}\n")
    if plain:
        print(f"Native, of those without a model: {plain[Verdict.NATIVE] / plain.total():.1%}")
    if models:
        print(f"Looped, of those with a model: {models[Verdict.LOOPED] / models.total():.1%}")
    fired = [folder.name for folder, found in judgements.items() if found.check_fired]
    print("The output check fired on", len(fired), *fired)


def print_reasons(judgements: dict[Path, Judgement]) -> None:
    for title, with_model in ("without", False), ("with", True):
        groups = defaultdict(list)
        for folder, found in judgements.items():
            if has_model(folder) == with_model and falls_short(folder, found):
                groups[f"{found.verdict.value}: {found.reason}"].append(folder)
        if groups:
            print(f"\nCommonest reasons for a lower outcome, {title} a model:")
        for reason in sorted(groups, key=lambda reason: -len(groups[reason]))[:REASONS_SHOWN]:
            print(f"{len(groups[reason]):6} {reason}\n       {groups[reason][0]}")


def main() -> int:
    arguments = parse_arguments()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    folders = choose_programs(arguments)
    if not arguments.migrate_only:
        record_originals(folders, arguments.tf1_python, arguments.jobs)
        if invalid := [folder for folder in folders if original_run(folder).exit_code]:
            print("Not counted, since they fail on 1.15.5:", *(folder.name for folder in invalid))
        folders = [folder for folder in folders if folder not in invalid]
    if arguments.record_only:
        print(f"{len(folders)} programs are recorded.")
        return 0

    flags = ["--optimize"] if arguments.optimize else []
    job = functools.partial(
        compare, runs=not arguments.migrate_only, keeps_all=bool(arguments.only), flags=flags
    )
    judgements = {}
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for folder, judgement in zip(folders, pool.map(job, folders), strict=True):
            judgements[folder] = judgement
            if judgement.verdict.is_failure:
                print(f"{folder.name}: {judgement.verdict.value}: {judgement.reason}", flush=True)
    print_counts(judgements)
    print_reasons(judgements)
    return int(any(found.verdict.is_failure or found.check_fired for found in judgements.values()))


if __name__ == "__main__":
    sys.exit(main())
