"""A checkpoint that `tf.train.Saver` wrote, and what its names tell."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

import tensorflow as tf

_FILE_SUFFIX = re.compile(r"\.(index|meta|data-\d+-of-\d+)$")
_NUMBERED = re.compile(r"(.*)_(\d+)")
_SLOT_NAMES = {"Adadelta", "Adagrad", "Adam", "Ftrl", "Momentum", "RMSProp"}


def last_part(name: str) -> str:
    return name.rpartition("/")[2]


def split_number(name: str) -> tuple[str, int]:
    """Take off the number with which a graph makes a name unique: `Adam_2` gives `("Adam", 2)`."""
    match = _NUMBERED.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, 0)


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


class Checkpoint:
    """The saved variables, without the ignored ones. A partitioned variable reads as one whole."""

    def __init__(self, path: str, ignore: list[str]) -> None:
        self.prefix = _find_prefix(path)
        try:
            self._reader = tf.train.load_checkpoint(self.prefix)
        except (tf.errors.OpError, ValueError) as error:
            raise ValueError(f"{path} is not a checkpoint that can be read: {error}") from None
        self._shapes: dict[str, list[int]] = self._reader.get_variable_to_shape_map()
        self._dtypes: dict[str, tf.DType] = self._reader.get_variable_to_dtype_map()
        if any("/.ATTRIBUTES/" in name for name in self._shapes):
            raise ValueError(
                f"{self.prefix} is an object-based checkpoint. Restore it with tf.train.Checkpoint."
            )
        self._index(ignore)

    def _index(self, ignore: list[str]) -> None:
        self._owners = {name: self._find_owner(name) for name in self._shapes}
        self.names = sorted(name for name in self._shapes if not self._is_ignored(name, ignore))
        self._slots: defaultdict[str | None, list[str]] = defaultdict(list)
        for name in self.names:
            self._slots[self._owners[name]].append(name)

    def read(self, name: str) -> Any:
        try:
            return self._reader.get_tensor(name)
        except (tf.errors.OpError, IndexError, RuntimeError) as error:
            raise ValueError(f"{name} cannot be read from {self.prefix}: {error}") from None

    def type_of(self, name: str) -> str:
        """The dtype and the shape, as in `float32[3, 4]`."""
        return f"{self._dtypes[name].name}{self._shapes[name]}"

    def slots_of(self, name: str) -> list[str]:
        return self._slots[name]

    def is_training_state(self, name: str) -> bool:
        """Whether the name is one that TF1 gives to the state of an optimizer or to the step counter."""
        stem, _ = split_number(last_part(name))
        if stem in ("beta1_power", "beta2_power", "global_step"):
            return True
        return stem in _SLOT_NAMES and self._owners[name] is not None

    def _find_owner(self, name: str) -> str | None:
        """The variable that `name` is a slot of. A scope around `minimize` stands before the slot's name."""
        parts = name.split("/")[:-1]
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        return next((ending for ending in endings if ending in self._shapes), None)

    def _is_ignored(self, name: str, patterns: list[str]) -> bool:
        owner = self._owners[name]
        return matches(name, patterns) or (owner is not None and matches(owner, patterns))


def _find_prefix(path: str) -> str:
    if not tf.io.gfile.isdir(path):
        return _FILE_SUFFIX.sub("", path)
    latest: str | None = tf.train.latest_checkpoint(path)
    if latest is None:
        example = os.path.join(path, "model.ckpt-100")  # noqa: PTH118 (it may be a URL)
        raise ValueError(f"{path} names no latest checkpoint. Give the prefix of one, such as {example}.")
    return latest
