"""Write an old and a new program to a folder, and check them."""

from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Outcome
from migrate_tfdata.verify.request import Request

HEADER = "import numpy as np\nimport tensorflow as tf\n"


class Pair(NamedTuple):
    old: str
    new: str

    def with_new(self, right: str, wrong: str) -> "Pair":
        assert self.new.count(right) == 1, right
        return Pair(self.old, self.new.replace(right, wrong))

    def write(self, folder: Path) -> None:
        for name, source in self._asdict().items():
            write_program(folder / f"{name}.py", source)

    def check(self, folder: Path, **options: Any) -> Outcome:
        self.write(folder)
        return check(Request("new.py", "old.py", cwd=folder, **{"timeout": 60, **options}))


def with_prelude(prelude: str, pair: Pair) -> Pair:
    return Pair(*(prelude + source for source in pair))


def write_program(path: Path, source: str) -> None:
    path.write_text(HEADER + dedent(source).lstrip("\n"))


def drained(old_pipeline: str, new_pipeline: str | None = None) -> Pair:
    """Both programs read one pipeline to its end."""
    return Pair(
        f"""
        element = {old_pipeline}.make_one_shot_iterator().get_next()
        with tf.Session() as sess:
            try:
                while True:
                    print(sess.run(element))
            except tf.errors.OutOfRangeError:
                pass
        """,
        f"""
        for element in {new_pipeline or old_pipeline}:
            print(element)
        """,
    )
