"""What keeps a module from becoming native, as far as its summary shows."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from compat_shims.provided import provides
from migrate_tfdata.analysis.modules import Dialect, Module, is_estimator
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.survey.filled_queues import is_filled_by_hand
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.curated import SESSION_HELPERS
from migrate_tfdata.symbols.fates import (
    ApiName,
    Fate,
    api_name,
    is_absl,
    is_graph_bound,
    is_graph_free,
    is_private,
    keras_path,
    verdict,
)
from migrate_tfdata.symbols.keras import SESSION_NAMES, keras_name
from migrate_tfdata.symbols.private import private_name_exists
from migrate_tfdata.symbols.table import lookup


class Kind(Enum):
    """The reason, and what would remove it."""

    MODEL = ("needs a graph", "port the model to Keras or to eager code")
    SHIM_ONLY = ("is not in TensorFlow 2", "replace it with code of your own")
    QUEUE = ("belongs to a queue that is built by hand", "read the data with tf.data")
    RUNNER = ("builds queues of its own", "read the data with tf.data")
    KERAS = ("is Keras in graph mode", "use models and `tf.GradientTape` in its place")
    PRIVATE = ("is private to TensorFlow", "use the public name")
    STAR = ("brings in names that cannot be told apart", "import the names that are used")
    LOOKUP = ("is used as a value, so the names taken from it are unknown", "write those names out")
    BRIDGE = ("is already bridged", "port the model to Keras or to eager code")
    ESTIMATOR = ("builds its input in a graph of its own", "train a Keras model or write a loop")
    GONE = ("is not in TensorFlow 2", "replace it")


class Obstacle(NamedTuple):
    kind: Kind
    position: Position
    reason: str
    remedy: str


def obstacles_in(module: Module) -> list[Obstacle]:
    """The first of each kind."""
    first: dict[Kind, tuple[Position, str]] = {}
    for kind, name, positions in names_in_the_way(module):
        place = (min(positions), name)
        first[kind] = min(place, first.get(kind, place))
    found = (
        Obstacle(kind, position, f"`{name}` {kind.value[0]}", kind.value[1])
        for kind, (position, name) in first.items()
    )
    return sorted(found, key=lambda obstacle: obstacle.position)


def has_untranslated_queues(module: Module) -> bool:
    """Whether it builds a queue by hand, or calls a function of TensorFlow's that builds one."""
    if any(_makes_runners(api.name) for api, _ in module.tensorflow_uses):
        return True
    return any(obstacle.kind is Kind.QUEUE for obstacle in obstacles_in(module))


def _makes_runners(name: str) -> bool:
    return name.rpartition(".")[2] in curated.RUNNER_MAKERS and is_graph_bound(name)


def names_in_the_way(module: Module) -> Iterator[tuple[Kind, str, Iterable[Position]]]:
    for dotted, use in module.outside_uses:
        api = api_name(dotted)
        if api and is_estimator(api.name) and provides(api.name) and module.dialect.builds_graphs:
            yield Kind.ESTIMATOR, f"tf.{api.name}", use.positions
        elif api and api.name in SESSION_HELPERS and module.dialect.builds_graphs:
            if module.runs_beside_a_model:
                yield Kind.MODEL, f"tf.{api.name}", use.positions
        elif api and is_filled_by_hand(module, api.name):
            continue
        elif path := keras_path(dotted):
            if module.dialect in (Dialect.TF1, Dialect.COMPAT) and (kind := _keras_kind(path)):
                yield kind, path, use.positions
        elif api and (kind := _kind(api, module.dialect)):
            yield kind, f"tf.{verdict(api.name).symbol}", use.positions
            if kind is Kind.MODEL and api.name.endswith("DataProvider") and _makes_runners(api.name):
                yield Kind.RUNNER, f"tf.{api.name}", use.positions
        elif api and module.dialect is Dialect.TF1 and api.version != 2 and _is_module_of_ops(api.name):
            yield Kind.LOOKUP, f"tf.{api.name}".rstrip("."), use.positions
        elif api and api.name == "data.Dataset" and use.is_called:
            yield Kind.GONE, "tf.data.Dataset()", use.positions  # Early releases let the class be called.
    if module.is_bridged and module.dialect.builds_graphs:
        yield Kind.BRIDGE, "compat_shims", [(1, 0)]
    for dotted, position in module.summary.imports.items():
        api = api_name(dotted.removesuffix(".*"))
        is_tf1 = api and (api.version == 1 or verdict(api.name).fate is not Fate.SAME)
        if (
            api
            and is_tf1
            and dotted.endswith(".*")
            and not keras_path(dotted)
            and module.dialect.builds_graphs
        ):
            yield _kind(api, module.dialect) or Kind.STAR, f"from {dotted[:-2]} import *", [position]


def _is_module_of_ops(name: str) -> bool:
    """A module that is used as a value, as in `getattr(tf.nn, name)`, may be asked for any TF1 name."""
    name = name.removesuffix("__dict__").rstrip(".")
    symbol = lookup(name)
    return not name or bool(symbol and symbol.kind == "module" and not is_absl(name))


def _keras_kind(name: str) -> Kind | None:
    if is_graph_bound(name):
        return Kind.KERAS
    return Kind.GONE if keras_name(name) is None and name not in SESSION_NAMES else None


def _kind(api: ApiName, dialect: Dialect) -> Kind | None:
    fate = verdict(api.name).fate
    first = api.name.partition(".")[0]
    if is_private(api.name):
        if not dialect.builds_graphs:
            return None
        if private_name_exists(api.name):
            return Kind.PRIVATE if first == "python" else None
        return Kind.PRIVATE if provides(api.name) else Kind.GONE
    is_tf1 = dialect is Dialect.TF1 if api.version is None else api.version == 1 and dialect.builds_graphs
    if fate is Fate.GONE:
        if provides(api.name) and dialect.builds_graphs:
            return Kind.SHIM_ONLY if is_graph_free(api.name) else Kind.MODEL
        # Later releases of TensorFlow have names that the table does not.
        return Kind.GONE if is_tf1 or first in ("contrib", "estimator", "examples") else None
    if not is_tf1 or fate not in (Fate.GRAPH, Fate.QUEUE):
        return None
    if fate is Fate.QUEUE:
        return None if verdict(api.name).symbol in curated.TRANSLATED_QUEUES else Kind.QUEUE
    return Kind.MODEL
