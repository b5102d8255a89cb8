"""The TensorFlow 1 programs that have a recorded reference. This module also runs on Python 3.7."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "samples"


class Program(NamedTuple):
    """One script, or a folder with a main.py."""

    path: Path

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    @property
    def script(self) -> Path:
        return self.path / "main.py" if self.path.is_dir() else self.path

    @property
    def reference(self) -> Path:
        """The file with what the program prints on TensorFlow 1.15.5."""
        return self.path / "expected.txt" if self.path.is_dir() else self.path.with_suffix(".expected.txt")

    def copy_to(self, working_directory: Path) -> Path:
        """Put the code in `code/` and the data in `data/`, and return the script to run."""
        shutil.copytree(SAMPLES / "data", working_directory / "data")
        code = working_directory / "code"
        if self.path.is_dir():
            shutil.copytree(self.path, code, ignore=shutil.ignore_patterns("__pycache__", "expected.txt"))
        else:
            code.mkdir()
            shutil.copy(self.path, code)
        return code / self.script.name


def find_notebooks() -> list[Path]:
    """Each has what it shows on TensorFlow 1.15.5 beside it, in expected.txt."""
    return sorted(SAMPLES.glob("*/main.ipynb"))


def find_numpy_programs() -> list[Program]:
    """These show what NumPy 1.18 and SciPy 1.2 did."""
    groups = ROOT / "tests" / "numpy2"
    folders = [script.parent for script in groups.glob("*/*/main.py")]
    return [Program(path) for path in sorted([*folders, *groups.glob("*/*.py")])]


def find_programs() -> list[Program]:
    groups = ROOT / "tests" / "programs"
    folders = [script.parent for script in (*SAMPLES.glob("*/main.py"), *groups.glob("*/*/main.py"))]
    return [Program(path) for path in sorted([*folders, *groups.glob("*/*.py")])]
