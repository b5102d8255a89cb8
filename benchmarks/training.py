"""Measure how fast models train on the shim, as ratios to TensorFlow 1.15.5 in one run.

    python benchmarks/training.py --tf1-python PATH [--rounds N] [--seconds S] [NAME...]

Each program of tf1_training/ runs as it is on 1.15.5, and with the shim's import line on TensorFlow 2. They
take turns. A ratio is the median, over the rounds, of their examples a second, so more is faster.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from pipelines import Runner

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).with_name("tf1_training").glob("*.py"))}


def write(folder: Path, source: str) -> Path:
    folder.mkdir()
    (folder / "main.py").write_text(source)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"among {', '.join(PROGRAMS)}")
    parser.add_argument("--tf1-python", required=True, metavar="PATH")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3, help="how long each side trains in a round")
    options = parser.parse_args()
    if unknown := set(options.names) - PROGRAMS.keys():
        parser.error(f"there is no program named {min(unknown)}")

    with tempfile.TemporaryDirectory() as scratch:
        old, new = (
            Runner(python, Path(scratch), options.seconds) for python in (options.tf1_python, sys.executable)
        )
        print(f"The shim on TensorFlow {new.version} against {old.version}")
        print(f"{'':12}{'examples/s on 1.15':>20}{'ratio':>8}{'by CPU time':>14}")
        for name in options.names or PROGRAMS:
            source = PROGRAMS[name].read_text()
            on_shim = source.replace("import tensorflow as tf", "import compat_shims.v1 as tf")
            original, shimmed = (
                write(Path(scratch, name), source),
                write(Path(scratch, f"{name}_on_shim"), on_shim),
            )
            rounds = [(old.measure(original), new.measure(shimmed)) for _ in range(options.rounds)]
            speed = statistics.median(before.wall for before, _ in rounds)
            wall = statistics.median(after.wall / before.wall for before, after in rounds)
            cpu = statistics.median(after.cpu / before.cpu for before, after in rounds)
            print(f"{name:12}{speed:20,.0f}{wall:8.2f}{cpu:14.2f}", flush=True)


if __name__ == "__main__":
    main()
