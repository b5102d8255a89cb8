"""Show that the codemod's time grows in step with its input.

    python benchmarks/scaling.py [PATH...]

Each made-up program is timed at two sizes, and each PATH against its number of lines. The times are CPU time
in one process, without the time that the command takes on a small file.
"""

import argparse
import json
import tempfile
from pathlib import Path

from codemod import MIGRATE, ONE_FILE, measure

IMPORT = "import tensorflow as tf\n"


def loop(number: int) -> str:
    return (
        f"dataset_{number} = tf.data.Dataset.range({number + 2}).batch(2)\n"
        f"iterator_{number} = dataset_{number}.make_one_shot_iterator()\n"
        f"batch_{number} = iterator_{number}.get_next()\n"
        "with tf.Session() as sess:\n"
        "    while True:\n"
        "        try:\n"
        f"            print(sess.run(batch_{number}))\n"
        "        except tf.errors.OutOfRangeError:\n"
        "            break\n"
    )


def loops_in_one_scope(count: int, folder: Path) -> Path:
    path = folder / f"loops_{count}.py"
    path.write_text(IMPORT + "".join(map(loop, range(count))))
    return path


def notebook_cells(count: int, folder: Path) -> Path:
    """Every tenth cell reads a pipeline, and the others are plain Python."""
    plain = "total_{0} = sum(range({0}))\nprint(total_{0})\n"
    sources = [IMPORT, *(plain.format(number) if number % 10 else loop(number) for number in range(count))]
    cells = [
        {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": source}
        for source in sources
    ]
    path = folder / f"cells_{count}.ipynb"
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}))
    return path


def cpu_seconds(source: Path, rounds: int) -> float:
    return min(measure([*MIGRATE, "--jobs", "1"], source).cpu_seconds for _ in range(rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    start_up = cpu_seconds(ONE_FILE, rounds=3)
    with tempfile.TemporaryDirectory() as folder:
        for write, count in (notebook_cells, 100), (loops_in_one_scope, 50):
            small, large = (
                cpu_seconds(write(size, Path(folder)), arguments.rounds) - start_up
                for size in (count, 10 * count)
            )
            print(
                f"{10 * count} {write.__name__.replace('_', ' ')}: {large / small:.1f} times as long as "
                f"{count} ({large:.2f} s against {small:.2f} s)"
            )
    for path in arguments.paths:
        seconds = cpu_seconds(path.resolve(), arguments.rounds) - start_up
        lines = sum(file.read_bytes().count(b"\n") for file in path.rglob("*.py"))
        print(
            f"{path.name}: {1e6 * seconds / lines:.0f} microseconds a line ({seconds:.2f} s, {lines:,} lines)"
        )


if __name__ == "__main__":
    main()
