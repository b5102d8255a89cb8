"""Run main.py of each given folder, and write how it went to old.json beside that folder.

This runs on the Python 3.7 that has TensorFlow 1.15.5.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from forked import Run, ScriptRunner

REQUIRED_VERSION = "1.15.5"
TIMED_OUT = -1


def run_program(runner: ScriptRunner, script: Path) -> Run:
    """Programs write their own data files, so each run gets an empty working directory."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            return runner.run(script, Path(folder))
        except TimeoutError as error:
            return Run(TIMED_OUT, "", str(error))


def main() -> None:
    # The fork server finds what it preloads only through the environment.
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    runner = ScriptRunner(preload=["warm_tensorflow"])
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.py")
        probe.write_text("import tensorflow\nprint(tensorflow.__version__)\n")
        version = run_program(runner, probe).stdout.strip()
    if version != REQUIRED_VERSION:
        sys.exit(f"{sys.executable} has TensorFlow {version or 'missing'}, not {REQUIRED_VERSION}.")
    for folder in map(Path, sys.argv[1:]):
        run = run_program(runner, folder / "main.py")
        folder.with_name("old.json").write_text(json.dumps(run._asdict()))


if __name__ == "__main__":
    main()
