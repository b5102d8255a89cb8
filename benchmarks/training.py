"""Measure how fast migrated models train, as ratios to their originals on TensorFlow 1.15.5 in one run.

    python benchmarks/training.py --tf1-python PATH [--rounds N] [--seconds S] [NAME...]

The command migrates each program of tf1_training/, and the two versions take turns. A ratio is the median,
over the rounds, of their examples a second, so more is faster. The outcome is the one that the command gave.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from pipelines import Runner

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).with_name("tf1_training").glob("*.py"))}
# Each row has a program, the command's options, and the least ratio that the project aims at.
ROWS = [
    ("tiny", [], 0.75),
    ("mlp", [], 0.95),
    ("conv_net", [], 0.95),
    ("small_records", [], None),
    ("small_records", ["--optimize"], 2.0),
    ("attention", [], None),
    ("estimator", [], None),
]
RECORDS = 128 * 200


def write_records(path: Path) -> None:
    import tensorflow as tf

    with tf.io.TFRecordWriter(str(path)) as writer:
        for number, row in enumerate(np.random.default_rng(0).random((RECORDS, 16))):
            example = tf.train.Example()
            example.features.feature["x"].float_list.value.extend(row)
            example.features.feature["label"].int64_list.value.append(number % 10)
            writer.write(example.SerializeToString())


def project_of(name: str, scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=name, dir=scratch))
    shutil.copy(PROGRAMS[name], folder / "main.py")
    (folder / "pyproject.toml").touch()
    return folder


def migrate(folder: Path, options: list[str]) -> str:
    """Return the outcomes of the program's flows."""
    command = [sys.executable, "-m", "migrate_tfdata", str(folder), *options]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{folder} was not migrated:\n{done.stdout}{done.stderr}")
    return "+".join(re.findall(r"[1-9]\d* (native|looped|bridged|shimmed)", done.stderr))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"among {', '.join(PROGRAMS)}")
    parser.add_argument("--tf1-python", required=True, metavar="PATH")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3, help="how long each side trains in a round")
    options = parser.parse_args()
    if unknown := set(options.names) - PROGRAMS.keys():
        parser.error(f"there is no program named {min(unknown)}")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        write_records(scratch / "small.tfrecord")
        old, new = (
            Runner(python, scratch, options.seconds) for python in (options.tf1_python, sys.executable)
        )
        print(f"TensorFlow {new.version} against {old.version}")
        print(f"{'':26}{'outcome':10}{'examples/s on 1.15':>20}{'ratio':>8}{'by CPU time':>14}{'goal':>7}")
        for name, flags, goal in ROWS:
            if options.names and name not in options.names:
                continue
            original, migrated = project_of(name, scratch), project_of(name, scratch)
            outcome = migrate(migrated, flags)
            rounds = [(old.measure(original), new.measure(migrated)) for _ in range(options.rounds)]
            speed = statistics.median(before.wall for before, _ in rounds)
            wall = statistics.median(after.wall / before.wall for before, after in rounds)
            cpu = statistics.median(after.cpu / before.cpu for before, after in rounds)
            label = " ".join([name, *flags])
            print(f"{label:26}{outcome:10}{speed:20,.0f}{wall:8.2f}{cpu:14.2f}{goal or '':>7}", flush=True)


if __name__ == "__main__":
    main()
