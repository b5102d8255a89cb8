"""Record what the samples and the test programs print on real TensorFlow 1.15.5.

Run it with a Python 3.7 that has that version. `tf.compat.v1` on TensorFlow 2 yields other data in places,
so it cannot stand in. The sample notebooks also need nbclient and ipykernel there, and the programs in
tests/numpy2 need NumPy 1.18, SciPy 1.2 and Pillow.
"""

import argparse
import importlib.util
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from forked import ScriptRunner
from tf1_programs import SAMPLES, Program, find_notebooks, find_numpy_programs, find_programs

REQUIRED_VERSION = "1.15.5"


def require_reference_version() -> None:
    import tensorflow as tf

    if tf.__version__ != REQUIRED_VERSION:
        sys.exit(f"References come from TensorFlow {REQUIRED_VERSION}, but this Python has {tf.__version__}.")


def record(program: Program, runner: ScriptRunner) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        run = runner.run(program.copy_to(Path(folder)), Path(folder))
    if run.exit_code != 0 or not run.stdout:
        problem = f"exit status {run.exit_code}" if run.exit_code else "it printed nothing"
        print(f"{program.name}: not recorded, {problem}\n{run.stderr}", file=sys.stderr)
        return False
    program.reference.write_bytes(run.stdout.encode())
    print(f"{program.name}: {len(run.stdout.splitlines())} lines")
    return True


def record_notebook(path: Path) -> bool:
    if not all(map(importlib.util.find_spec, ["nbclient", "ipykernel"])):
        print(f"{path.parent.name}: not recorded, it needs nbclient and ipykernel", file=sys.stderr)
        return False

    from kernel import run_notebook, shown_by

    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SAMPLES / "data", Path(folder, "data"))
        shown = shown_by(run_notebook(path, Path(folder)))
    path.with_name("expected.txt").write_bytes(shown.encode())
    print(f"{path.parent.name}: {len(shown.splitlines())} lines")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="record only programs whose name contains one of these")
    names = parser.parse_args().names or [""]
    known = find_programs() + find_numpy_programs()
    programs = [program for program in known if any(name in program.name for name in names)]
    notebooks = [
        path for path in find_notebooks() if any(name in f"samples/{path.parent.name}" for name in names)
    ]
    if not programs and not notebooks:
        parser.error("no program has such a name")
    require_reference_version()
    runner = ScriptRunner(preload=["tensorflow", "tensorflow.contrib"])
    recorded = [record(program, runner) for program in programs] + [
        record_notebook(path) for path in notebooks
    ]
    return 0 if all(recorded) else 1


if __name__ == "__main__":
    sys.exit(main())
