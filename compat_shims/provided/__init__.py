"""The names that `compat_shims.v1` adds to `tf.compat.v1` or replaces in it, and what to do about the rest.

The shim is built from these tables. This package imports no TensorFlow, so that tools can read them too.
Names are dotted paths below `tf`, such as `contrib.data.unbatch`. One row serves all the names that 1.15.5
had for an object, and a row for a module serves its members.
"""

from functools import cache
from pathlib import Path

from compat_shims.provided import estimators, inputs, models, private, sequences, tf1_names
from compat_shims.provided.replaced import REPLACED
from compat_shims.provided.tf1_names import existed

__all__ = ["ADDED", "REPLACED", "ROWS", "advice", "existed", "keywords", "provides"]

# Names that TensorFlow 2 lacks altogether.
ADDED = private.STALE | private.MOVED | inputs.ADDED | sequences.ADDED | models.ADDED | estimators.ADDED
ROWS = private.PACKAGES | ADDED | REPLACED
_ADVICE = private.ADVICE | inputs.ADVICE | sequences.ADVICE | models.ADVICE | estimators.ADVICE

SERVED_TABLE = Path(__file__).with_name("served.tsv")
ANY_KEYWORDS = "*"


def provides(name: str) -> bool:
    """Tell whether the shim supplies this name, which `tf.compat.v1` lacks, or a package that leads to one.

    Any attribute of such a class or value counts too. The shim also passes on whatever the installed
    TensorFlow has below `python` and `core`, which no table can know.
    """
    if name in ADDED or leads_to_a_row(name):
        return True
    place = tf1_names.place(name)
    if place is None:
        # A row for a class or function that the table of 1.15.5's names does not cover.
        row = _longest_prefix(name, ADDED)
        return row is not None and not existed(row)
    return _served_as(name) is not None or any(row in ADDED for row in rows_for_twin(place.twin))


def keywords(name: str) -> frozenset[str] | None:
    """Return the keywords that the shim's callable takes, or None if it takes any or they are not known."""
    place = tf1_names.place(name)
    if place is not None and place.attributes:
        return None
    listed = _served().get(_served_as(name) or "", ANY_KEYWORDS)
    return None if listed == ANY_KEYWORDS else frozenset(listed.split())


def advice(name: str) -> str | None:
    """Say what to use for a TensorFlow 1.15 name that is gone, or return None if it is not known to be."""
    return None if provides(name) else advice_when_missing(name)


def advice_when_missing(name: str) -> str | None:
    row = _longest_prefix(name, _ADVICE)
    return None if row is None else _ADVICE[row]


def leads_to_a_row(name: str) -> bool:
    return name in _packages()


def rows_for_twin(twin: str) -> list[str]:
    """Return the rows that name the object which has this twin in the table of 1.15.5's names."""
    return _rows_by_twin().get(twin, [])


@cache
def _packages() -> frozenset[str]:
    return frozenset(row[:index] for row in ADDED for index, letter in enumerate(row) if letter == ".")


@cache
def _rows_by_twin() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for row in ROWS:
        if (place := tf1_names.place(row)) and not place.attributes:
            found.setdefault(place.twin, []).append(row)
    return found


def _served_as(name: str) -> str | None:
    place = tf1_names.place(name)
    spellings = [name, place.path, place.twin] if place else [name]
    return next((spelling for spelling in spellings if spelling in _served()), None)


@cache
def _served() -> dict[str, str]:
    """Return each name that the shim was found to have, with its keywords."""
    lines = SERVED_TABLE.read_text(encoding="utf-8").splitlines()[1:]
    return {
        name: listed if tab else ANY_KEYWORDS for name, tab, listed in (one.partition("\t") for one in lines)
    }


def _longest_prefix(name: str, table: dict[str, str]) -> str | None:
    while name and name not in table:
        name = name.rpartition(".")[0]
    return name or None
