"""Measure migrated pipelines against their originals on TensorFlow 1.15.5, as ratios in one run.

    python benchmarks/pipelines.py --tf1-python PATH [--rounds N] [--seconds S] [--keep DIR] [NAME...]

The command migrates each program of tf1_pipelines/, by default and with --optimize. The versions take turns
on generated data, each in a new process. A round runs every program once and gives one ratio of examples a
second for each, so more is faster. The table has the median and the range of these ratios over the rounds.
The programs only take batches, and `sample_NAME` uses the input code of samples/NAME.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parent / "samples"
PROGRAMS = {path.stem: path for path in sorted((HERE / "tf1_pipelines").glob("*.py"))}
SMALL_RECORDS, PICTURES, RAW_PICTURES = 200_000, 512, 20_000
# Importing TensorFlow 2 sets a variable that would make 1.15 behave like it.
ENVIRONMENT = dict(os.environ)


class Speed(NamedTuple):
    """Examples a second."""

    wall: float
    cpu: float


class Runner:
    """One version of TensorFlow."""

    def __init__(self, python: str, data: Path, seconds: float) -> None:
        paths = os.pathsep.join(map(str, [HERE, HERE.parent]))
        self._server = subprocess.Popen(
            [python, "-B", "-c", f"import stopwatch; stopwatch.serve({seconds})"],
            cwd=data,
            env={**ENVIRONMENT, "PYTHONPATH": paths},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.version = json.loads(self._server.stdout.readline() or sys.exit(f"{python} has no TensorFlow"))

    def measure(self, folder: Path) -> Speed:
        print(folder / "main.py", file=self._server.stdin, flush=True)
        if speed := json.loads(self._server.stdout.readline()):
            return Speed(*speed)
        error = folder / "error.txt"
        sys.exit(f"{folder} failed\n{error.read_text() if error.exists() else ''}")


def write_data(folder: Path) -> None:
    import tensorflow as tf

    def write_records(name: str, rows: list[dict[str, list]]) -> None:
        kinds = {int: "int64_list", float: "float_list", bytes: "bytes_list"}
        with tf.io.TFRecordWriter(str(folder / name)) as writer:
            for row in rows:
                example = tf.train.Example()
                for key, values in row.items():
                    getattr(example.features.feature[key], kinds[type(values[0])]).value.extend(values)
                writer.write(example.SerializeToString())

    (folder / "pictures").mkdir(parents=True)
    numbers = np.random.default_rng(0)
    rows = numbers.random((SMALL_RECORDS, 16)).tolist()
    write_records("small.tfrecord", [{"id": [n], "x": x, "label": [n % 10]} for n, x in enumerate(rows)])
    lines = (",".join(f"{value:.4f}" for value in x[:4]) + f",{n % 10}\n" for n, x in enumerate(rows))
    (folder / "table.csv").write_text("a,b,c,d,kind\n" + "".join(lines))
    (folder / "pictures.bin").write_bytes(numbers.bytes(RAW_PICTURES * 3073))
    digits = [{"image": [numbers.bytes(28 * 28)], "label": [n % 10]} for n in range(RAW_PICTURES)]
    write_records("digits.tfrecord", digits)

    # Enlarged noise compresses about as well as a photograph.
    images = (tf.image.resize(numbers.integers(0, 256, (48, 48, 3)), [256, 256]) for _ in range(PICTURES))
    jpegs = [tf.io.encode_jpeg(tf.cast(image, tf.uint8), quality=90).numpy() for image in images]
    write_records("pictures.tfrecord", [{"image": [jpeg], "label": [n % 10]} for n, jpeg in enumerate(jpegs)])
    for number, jpeg in enumerate(jpegs):
        (folder / "pictures" / f"{number}.jpg").write_bytes(jpeg)
    enlarge_sample_data(folder)


def enlarge_sample_data(folder: Path) -> None:
    data = SAMPLES / "data"
    for path in *data.glob("shapes-train-*"), data / "reviews.txt", data / "review_labels.txt":
        (folder / path.name).write_bytes(path.read_bytes() * 2000)
    header, days = (data / "weather.csv").read_text().split("\n", 1)
    (folder / "weather.csv").write_text(f"{header}\n{days * 10_000}")
    shutil.copy(data / "vocab.txt", folder)


def sources(folder: Path) -> dict[Path, str]:
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.py")}


def write_versions(name: str, folder: Path) -> dict[str, Path]:
    """The optimized version is left out where the flag changes nothing."""
    versions = {version: folder / version for version in ("original", "default", "optimized")}
    for version, place in versions.items():
        shutil.rmtree(place, ignore_errors=True)
        place.mkdir(parents=True)
        if name.startswith("sample_"):
            shutil.copytree(SAMPLES / name.removeprefix("sample_"), place, dirs_exist_ok=True)
        shutil.copy(PROGRAMS[name], place / "main.py")
        # This makes the folder a project of its own.
        (place / "pyproject.toml").touch()
        if version != "original":
            flag = "--optimize" if version == "optimized" else "--no-optimize"
            command = [sys.executable, "-m", "migrate_tfdata", str(place), flag]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode or "0 looped, 0 bridged, 0 shimmed" not in done.stderr:
                sys.exit(f"{name} did not become native:\n{done.stdout}{done.stderr}")
    if sources(versions["optimized"]) == sources(versions["default"]):
        del versions["optimized"]
    return versions


def take_turns(versions: dict[str, Path], tf1: Runner, tf2: Runner) -> dict[str, Speed]:
    order = random.sample(list(versions), len(versions))
    return {version: (tf1 if version == "original" else tf2).measure(versions[version]) for version in order}


def ratios(rounds: list[dict[str, Speed]], new: str, old: str) -> np.ndarray:
    """A row for each round, with the ratios in wall time and in CPU time."""
    return np.array([np.divide(speeds[new], speeds[old]) for speeds in rounds])


def spread(rows: np.ndarray) -> str:
    return "  ".join(f"{np.median(part):5.2f} ({min(part):5.2f}-{max(part):5.2f})" for part in rows.T)


def print_table(results: dict[str, list[dict[str, Speed]]]) -> None:
    print(f"{'':<22}{'original':>9}   {'default / original':<40}   optimized / default")
    print(f"{'':<22}{'a second':>9}" + f"   {' wall (range)':<21}{'  CPU (range)':<19}" * 2)
    defaults = {name: ratios(rounds, "default", "original") for name, rounds in results.items()}
    for name, rounds in results.items():
        original = statistics.median(speeds["original"].wall for speeds in rounds)
        optimized = spread(ratios(rounds, "optimized", "default")) if "optimized" in rounds[0] else ""
        print(f"{name:<22}{original:9,.0f}   {spread(defaults[name])}   {optimized}")
    print(f"{'median of each round':<31}   {spread(np.median(list(defaults.values()), axis=0))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PROGRAMS))
    parser.add_argument("--tf1-python", required=True, metavar="PATH", help="a Python with TensorFlow 1.15.5")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.8, help="how long each version is timed")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the data and the migrated code")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - PROGRAMS.keys():
        parser.error(f"no program is named {min(unknown)}")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        if not (folder / "data").exists():
            write_data(folder / "data")
        pythons = (shutil.which(arguments.tf1_python) or parser.error("no such Python"), sys.executable)
        tf1, tf2 = (
            Runner(str(Path(python).absolute()), folder / "data", arguments.seconds) for python in pythons
        )
        print(
            f"TensorFlow {tf2.version} against {tf1.version}, "
            f"{os.cpu_count()} cores, {arguments.rounds} rounds"
        )
        programs = {name: write_versions(name, folder / name) for name in arguments.names or PROGRAMS}
        results: dict[str, list[dict[str, Speed]]] = {name: [] for name in programs}
        # A program's rounds lie minutes apart, so its range also shows how the machine drifts.
        for number in range(1, arguments.rounds + 1):
            for name, versions in programs.items():
                results[name].append(take_turns(versions, tf1, tf2))
            print(f"Round {number} ended at a load of {os.getloadavg()[0]:.1f}", flush=True)
        print_table(results)


if __name__ == "__main__":
    main()
