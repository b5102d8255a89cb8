"""Time `migrate-tfdata verify` against running the two versions of a small program one after the other.

Each round runs both ways as fresh processes, so the ratio holds on a busy machine.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
PROGRAMS = ("quickstart", "image_records", "text_buckets")


def processor_time() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(
    program: str, rounds: int, tf1_python: str | None, clock: Callable[[], float]
) -> list[tuple[float, float]]:
    """For each round, the time of the two plain runs and that of the check."""

    def seconds(folder: Path, *command: str) -> float:
        start = clock()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return clock() - start

    tool = [sys.executable, "-m", "migrate_tfdata"]
    run_old = [tf1_python] if tf1_python else [sys.executable, "-m", "compat_shims"]
    options = ["--tf1-python", tf1_python] if tf1_python else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(SAMPLES / "data", folder / "data")
        for side in "old", "new":
            shutil.copytree(SAMPLES / program, folder / side)
        seconds(folder, *tool, "new")
        return [
            (
                seconds(folder, *run_old, "old/main.py") + seconds(folder, sys.executable, "new/main.py"),
                seconds(folder, *tool, "verify", "new/main.py", *options),
            )
            for _ in range(rounds)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tf1-python", metavar="PATH", help="run the old side on real TensorFlow 1.15")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, and not the time that passes")
    options = parser.parse_args()
    clock = processor_time if options.cpu else time.perf_counter
    for program in PROGRAMS:
        rounds = measure(program, options.rounds, options.tf1_python, clock)
        plain, checked = map(statistics.median, zip(*rounds, strict=True))
        ratios = sorted(check / both for both, check in rounds)
        print(
            f"{program}: both programs {plain:.1f} s, verify {checked:.1f} s, "
            f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )


if __name__ == "__main__":
    main()
