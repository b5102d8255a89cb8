"""Time migrate-tfdata against tf_upgrade_v2, as ratios in one run.

    python benchmarks/codemod.py [--rounds N] [PATH...]

With no path it takes one sample file and tensor2tensor 1.14.1, which pip downloads.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

ONE_FILE = Path(__file__).resolve().parent.parent / "samples" / "quickstart" / "main.py"
WHEEL = "tensor2tensor==1.14.1"
TOOLS = Path(sys.executable).parent
MIGRATE = [str(TOOLS / "migrate-tfdata")]
# pip compiles what it installs, so neither tool should spend its time on that.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str], source: Path) -> Cost:
    """Run the command on a fresh copy, which it finds under its last argument."""
    with tempfile.TemporaryDirectory() as folder:
        (shutil.copytree if source.is_dir() else shutil.copy)(source, Path(folder, source.name))
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(
            [*command, source.name], cwd=folder, env=ENVIRONMENT, stdout=quiet, stderr=quiet
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        # Real projects often have a file that does not parse.
        print(f"warning: {command[0]} failed on {source}, or on some of its files", file=sys.stderr)
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(source: Path, rounds: int, options: list[str]) -> None:
    ours = [*MIGRATE, *options]
    theirs = [str(TOOLS / "tf_upgrade_v2"), "--inplace", "--intree" if source.is_dir() else "--infile"]
    pairs = [(measure(ours, source), measure(theirs, source)) for _ in range(rounds)]
    our, their = (Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*pairs, strict=True))
    print(
        f"{source.name}: {their.wall_seconds / our.wall_seconds:.1f} times as fast "
        f"({our.wall_seconds:.2f} s against {their.wall_seconds:.2f} s), "
        f"{their.cpu_seconds / our.cpu_seconds:.1f} times in CPU time, "
        f"{our.megabytes:.0f} MB against {their.megabytes:.0f} MB"
    )


def download(requirement: str, folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
    subprocess.run([*pip, "--dest", str(folder), requirement], check=True)
    tree = folder / requirement.partition("=")[0]
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(tree, [name for name in wheel.namelist() if name.endswith(".py")])
    return tree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--option", action="append", default=[], help="for migrate-tfdata, as --option=--optimize"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for command in MIGRATE, [str(TOOLS / "tf_upgrade_v2"), "--inplace", "--infile"]:
            measure(command, ONE_FILE)  # This fills the caches.
        for source in arguments.paths or [ONE_FILE, download(WHEEL, Path(folder))]:
            compare(source.resolve(), arguments.rounds, arguments.option)


if __name__ == "__main__":
    main()
