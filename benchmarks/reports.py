"""How much the five reports add to a run, as a ratio within that run.

    python benchmarks/reports.py [--rounds N] [PATH...]

Each round is a new process that runs `migrate-tfdata` on a fresh copy, with every report. The
reports' time is all that follows the codemod: their imports, rendering and writing, and printing the
findings. The run's time is the rest of that process, from its start.
With no path it takes tensor2tensor 1.14.1, which pip downloads.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from codemod import WHEEL, download

from migrate_tfdata.report.formats import FORMATS

TIMED_COMMAND = """
import os, sys, time
from migrate_tfdata.cli import main, rewrite_command

marks = []
def run_codemod(*arguments, original=rewrite_command.run_codemod, **options):
    run = original(*arguments, **options)
    marks.append((time.time(), time.process_time(), len(run.replacements)))
    return run

rewrite_command.run_codemod = run_codemod
try:
    main(sys.argv[1:])
except SystemExit:
    print(*marks[0], time.time(), time.process_time(), flush=True)
    os._exit(0)
"""


class Round(NamedTuple):
    wall_ratio: float
    cpu_ratio: float
    run_seconds: float
    report_seconds: float
    changed_files: float
    html_megabytes: float


def measure(tree: Path) -> Round:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(tree, Path(folder, tree.name))
        reports = [f"--report={folder}/report{suffix}" for suffix in FORMATS]
        command = [sys.executable, "-c", TIMED_COMMAND, *reports, str(copy)]
        start = time.time()
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        sizes = {suffix: Path(folder, f"report{suffix}").stat().st_size for suffix in FORMATS}
    middle, middle_cpu, changed, end, end_cpu = map(float, done.stdout.splitlines()[-1].split())
    run, reporting = middle - start, end - middle
    return Round(reporting / run, end_cpu / middle_cpu - 1, run, reporting, changed, sizes[".html"] / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for tree in arguments.paths or [download(WHEEL, Path(folder))]:
            rounds = [measure(tree) for _ in range(arguments.rounds)]
            median = Round(*map(statistics.median, zip(*rounds, strict=True)))
            print(
                f"{tree.name}: the reports add {median.wall_ratio:.0%} "
                f"({median.report_seconds:.2f} s to {median.run_seconds:.2f} s), "
                f"{median.cpu_ratio:.0%} in CPU time; {median.changed_files:.0f} changed files, "
                f"{median.html_megabytes:.1f} MB of HTML"
            )


if __name__ == "__main__":
    main()
