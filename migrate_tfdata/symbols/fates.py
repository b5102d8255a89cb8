"""What becomes of a TF1 name in TF2."""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from compat_shims.provided import tf1_names
from migrate_tfdata.symbols import curated, keras
from migrate_tfdata.symbols.ops import NOT_OPS, PLAIN_PYTHON, STATELESS_OPS
from migrate_tfdata.symbols.private import private_name_exists
from migrate_tfdata.symbols.table import is_listed_module, lookup

SHIM = "compat_shims.v1"
# 1.15 kept its code in two more packages, and editors completed imports from them.
_PACKAGE_VERSIONS = {"tensorflow": None, "tensorflow_core": 1, "tensorflow_estimator": 1}
_OP_MODULES = ("python.framework.", "python.ops.")
SCOPE_NAMES = curated.names("batches eager", "compat_shims.")
"""These keep eager code eager beside a graph, and do nothing else."""
BRIDGE_NAMES = curated.names("Feeder Inputs Model batches eager graph graph_iterator inputs", "compat_shims.")


class Fate(Enum):
    SAME = auto()
    """TF2 has this very object, under the name `target`."""
    EQUIVALENT = auto()
    """`target` does the same, though its parameters may differ."""
    COMPAT = auto()
    REBUILT = auto()
    PLUMBING = auto()
    QUEUE = auto()
    GRAPH = auto()
    GONE = auto()


class Verdict(NamedTuple):
    """`symbol` is the part of a dotted name that the verdict is about; the rest are its attributes."""

    symbol: str
    fate: Fate
    target: str


class ApiName(NamedTuple):
    """A name in TensorFlow's API, and which version of the API its spelling asks for."""

    name: str
    version: int | None


@cache
def api_name(dotted: str) -> ApiName | None:
    if (dotted + ".").startswith(SHIM + "."):
        dotted = "tensorflow.compat.v1" + dotted.removeprefix(SHIM)
    package, _, name = dotted.partition(".")
    if package not in _PACKAGE_VERSIONS:
        return None
    version = _PACKAGE_VERSIONS[package]
    while name.split(".")[:2] in (["compat", "v1"], ["compat", "v2"]):
        version, name = int(name[len("compat.v")]), name[len("compat.v1.") :]
    public = _public_name(name)
    return ApiName(public, 1) if public else ApiName(name, version)


def _public_name(name: str) -> str | None:
    """The public TF1 name of what a private one stands for."""
    module = next((prefix for prefix in prefixes(name) if prefix in curated.PUBLIC_NAMES), None)
    renamed = module and curated.PUBLIC_NAMES[module] + name[len(module) :]
    if renamed is None and name.startswith("contrib.") and lookup(name) is None:
        return _core_name(name)
    place = tf1_names.place(name) if is_private(name) else None
    if place is None or (renamed and _was_public(renamed)):
        return renamed
    if place.is_module or place.twin.partition(".")[0] in ("contrib", "core", "python"):
        return _documented_name(place)
    fate = verdict(place.twin).fate
    # The protocol buffers in `core` are stable, and need no graph even where their public names do.
    is_better_private = fate is not Fate.SAME if name.startswith("core.") else fate is Fate.GONE
    return None if is_better_private and private_name_exists(name) else place.twin + place.attributes


def _core_name(name: str) -> str | None:
    """The public name of a function that contrib only passed on, if TF2 has it unchanged."""
    place = tf1_names.place(name)
    if place is None or place.is_module:
        return None
    twin = curated.PUBLIC_NAMES.get(place.path, place.twin)
    is_unchanged = not tf1_names.is_covered(twin) and verdict(twin).fate is Fate.SAME
    return twin + place.attributes if is_unchanged else _documented_name(place)


def _documented_name(place: tf1_names.Place) -> str | None:
    """The name under which contrib offered a private one, if the tables say what becomes of that."""
    is_known = place.twin.startswith("contrib.") and verdict(place.twin).fate is not Fate.GONE
    return place.twin + place.attributes if is_known and not place.is_module else None


def _was_public(name: str) -> bool:
    if name.partition(".")[0] == "keras":
        return tf1_names.existed(f"python.keras.api._v1.{name}")
    return verdict(name).fate is not Fate.GONE


def prefixes(name: str) -> list[str]:
    """Longest first."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


@cache
def verdict(name: str) -> Verdict:
    if not name:
        return Verdict(name, Fate.SAME, name)
    for group, fate in (
        (curated.PLUMBING, Fate.PLUMBING),
        (curated.REBUILT, Fate.REBUILT),
        (curated.QUEUES, Fate.QUEUE),
        (curated.GRAPH_BOUND, Fate.GRAPH),
    ):
        for prefix in prefixes(name):
            if prefix in group:
                return Verdict(prefix, fate, prefix)
    symbol = next(filter(None, map(lookup, prefixes(name))), None)
    if symbol is None or (symbol.kind == "module" and symbol.name != name and is_listed_module(symbol.name)):
        return Verdict(name, Fate.GONE, name)
    if symbol.name in curated.EQUIVALENT:
        return Verdict(symbol.name, Fate.EQUIVALENT, curated.EQUIVALENT[symbol.name])
    if symbol.twin or (symbol.in_tf2 and not symbol.in_compat):
        return Verdict(symbol.name, Fate.SAME, symbol.twin or symbol.name)
    if symbol.kind == "module" and symbol.name == name and _only_holds_others(name):
        return Verdict(name, Fate.COMPAT, name)
    if not symbol.in_compat:
        return Verdict(name, Fate.GONE, name)
    stays = any(prefix in curated.STAYS_COMPAT for prefix in prefixes(symbol.name))
    return Verdict(symbol.name, Fate.COMPAT if stays else Fate.GRAPH, symbol.name)


def _only_holds_others(module: str) -> bool:
    return module in ("gfile", "manip", "python_io", "spectral")


@cache
def keras_path(dotted: str) -> str | None:
    """`keras.a.b`, for a name in `tf.keras` or in the standalone package."""
    api = api_name(dotted)
    name = api.name if api else dotted
    return name if f"{name}.".startswith("keras.") else None


@cache
def is_op(name: str) -> bool:
    """Whether using a name does anything in a graph, or to one."""
    is_type = name.rpartition(".")[2].rstrip("0123456789") in ("bool", "float", "int", "string", "uint")
    return (
        is_graph_bound(name)
        or verdict(name).fate is Fate.PLUMBING
        or not (is_type or NOT_OPS.intersection(prefixes(canonical(name))) - {"random.set_seed"})
    )


def is_absl(name: str) -> bool:
    """These have nothing to do with graphs, and only compat.v1 has them as they were."""
    return name.partition(".")[0] in ("app", "flags", "logging")


def is_private(name: str) -> bool:
    return tf1_names.is_private(name)


def is_graph_free(name: str) -> bool:
    """Whether a name that has no public place in TF2 needs only the shim's import, and no graph."""
    return any(prefix in PLAIN_PYTHON or prefix in STATELESS_OPS for prefix in prefixes(name))


@cache
def is_graph_bound(name: str) -> bool:
    """Whether a TF1 name keeps or needs state that only a graph has."""
    if keras_path(name):
        return any(prefix in keras.GRAPH_BOUND for prefix in prefixes(name))
    if is_graph_free(name):
        return False
    if name.startswith(_OP_MODULES) and name.count(".") == 3:
        name = name.rpartition(".")[2]
    return not name.startswith("core.") and verdict(name).fate in (Fate.GRAPH, Fate.QUEUE, Fate.GONE)


def is_model_name(name: str) -> bool:
    return is_graph_bound(name) and verdict(name).fate is not Fate.QUEUE


@cache
def canonical(name: str) -> str:
    """One spelling for all the names of a function, so that other tables need one row for it."""
    found = verdict(name)
    return (found.target + name[len(found.symbol) :]).removeprefix("math.")
