"""Every use of a private TensorFlow name. To support a new release, check this file against its source."""

import contextlib
import importlib
import random
import sys
import weakref
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import config_pb2

WORKING_VERSIONS = "2.16 to 2.22"


def _unsupported(name: str) -> ImportError:
    return ImportError(
        f"compat_shims needs {name}, which TensorFlow {tf.__version__} does not have. "
        f"It works with TensorFlow {WORKING_VERSIONS}."
    )


def _having(owner: Any, label: str, names: str) -> Any:
    for name in names.split():
        if not hasattr(owner, name):
            raise _unsupported(f"{label}.{name}")
    return owner


def _module(path: str, names: str) -> Any:
    path = f"tensorflow.python.{path}"
    try:
        module = importlib.import_module(path)
    except ImportError as error:
        raise _unsupported(path) from error
    return _having(module, path, names)


_autograph = _module("autograph.core.ag_ctx", "ControlStatusCtx Status")
_autograph_rules = _module("autograph.core.config", "CONVERSION_RULES DoNotConvert")
_context = _module("eager.context", "ContextSwitch context eager_mode global_seed")
_ops = _module("framework.ops", "_default_graph_stack EagerTensor")
_random_seed = _module("framework.random_seed", "_graph_to_seed_dict")
_rnn = _module("ops.rnn", "_should_cache")
_session = _module("client.session", "_FetchMapper _REGISTERED_EXPANSIONS tf_session")
_session_api = _having(
    _session.tf_session,
    "pywrap_tf_session",
    "TF_DeleteBuffer TF_NewBufferFromString TF_SessionMakeCallable TF_SessionRunCallable",
)
_structure = _module("data.util.structure", "from_compatible_tensor_list")
_tf2 = _module("tf2", "_pywrap_tf2")
_graphs = _having(_ops._default_graph_stack, "the graph stack", "stack _global_default_graph")
_sessions = _module("framework.stack", "_default_session_stack")._default_session_stack
EagerTensor = _ops.EagerTensor
TensorHandle = _module("ops.session_ops", "TensorHandle").TensorHandle
lookup = _module(
    "ops.lookup_ops",
    """DenseHashTable FastHashSpec HasherSpec IdTableWithHashBuckets InitializableLookupTableBase
    KeyValueTensorInitializer LookupInterface MutableHashTable StrongHashSpec TableInitializerBase
    TextFileIdTableInitializer TextFileIndex TextFileInitializer TextFileStringTableInitializer
    index_table_from_file index_table_from_tensor index_to_string_table_from_file
    index_to_string_table_from_tensor""",
)
MultiDeviceIterator = _module("data.ops.multi_device_iterator_ops", "MultiDeviceIterator").MultiDeviceIterator
_DatasetV1Adapter = _module("data.ops.dataset_ops", "DatasetV1Adapter").DatasetV1Adapter
_having(_context.context(), "Context", "_thread_local_data context_switches _seed")
_having(_ops.EagerTensor, "EagerTensor", "_numpy")
_having(_tf2._pywrap_tf2, "_pywrap_tf2", "enable is_enabled")
_having(tf.Graph, "Graph", "num_operations _get_control_flow_context")
_having(tf.compat.v1.Session, "Session", "_do_call _extend_graph _make_callable_from_options")

# The module or class, and its attribute, behind each behaviour that TensorFlow 2 changed.
FLAGS: dict[str, tuple[Any, str]] = {
    behaviour: (_module(path, flag), flag)
    for behaviour, path, flag in [
        ("v2_tensorshape", "framework.tensor_shape", "_TENSORSHAPE_V2_OVERRIDE"),
        ("resource_variables", "ops.resource_variables_toggle", "_DEFAULT_USE_RESOURCE"),
        ("control_flow_v2", "ops.control_flow_util", "ENABLE_CONTROL_FLOW_V2"),
    ]
} | {"tensor_equality": (_having(tf.Tensor, "Tensor", "_USE_EQUALITY"), "_USE_EQUALITY")}
DEPRECATION_WARNINGS_FLAG = (
    _module("util.deprecation", "_PRINT_DEPRECATION_WARNINGS"),
    "_PRINT_DEPRECATION_WARNINGS",
)

# Both the methods and the functions that make TF1 iterators end in these.
ONE_SHOT_METHOD = "_make_one_shot_iterator"
INITIALIZABLE_METHOD = "_make_initializable_iterator"
_having(tf.compat.v1.data.Dataset, "Dataset", f"{ONE_SHOT_METHOD} {INITIALIZABLE_METHOD}")

# The attributes of a function whose call must stay one op.
NEVER_INLINE = {"_noinline": True}


class Stacks(NamedTuple):
    """What decides, for one thread, whether an op runs at once, and otherwise which graph it joins."""

    is_eager: bool
    base_graph: tf.Graph | None
    graphs: list[tf.Graph]
    sessions: list[Any]
    switches: list[Any]

    @classmethod
    def empty(cls, is_eager: bool, base_graph: tf.Graph | None = None) -> "Stacks":
        switches = [_context.ContextSwitch(False, _context.eager_mode, None)] if is_eager else []
        return cls(is_eager, base_graph, [], [], switches)

    @classmethod
    def current(cls) -> "Stacks":
        context = _context.context()
        return cls(
            context._thread_local_data.is_eager,
            _graphs._global_default_graph,
            _graphs.stack,
            _sessions.stack,
            context.context_switches.stack,
        )

    def activate(self) -> None:
        context = _context.context()
        (
            context._thread_local_data.is_eager,
            _graphs._global_default_graph,
            _graphs.stack,
            _sessions.stack,
            context.context_switches.stack,
        ) = self

    def copy(self) -> "Stacks":
        return Stacks(self.is_eager, self.base_graph, [*self.graphs], [*self.sessions], [*self.switches])


def deny_tf2_when(condition: Callable[[], bool]) -> None:
    """Make TensorFlow's own `tf2.enabled()` answer False while `condition` holds."""
    real = _tf2._pywrap_tf2

    def is_enabled() -> bool:
        # What a module decides while it is imported lasts for the whole process.
        if condition() and sys._getframe(2).f_code.co_name != "<module>":
            return False
        return bool(real.is_enabled())

    _tf2._pywrap_tf2 = SimpleNamespace(enable=real.enable, is_enabled=is_enabled)


def choose_op_seeds(choose: Callable[[tf.Graph], int | None]) -> None:
    """Let `choose` give the seed of an op that has a graph seed alone. None leaves it to TensorFlow."""

    class Counters(weakref.WeakKeyDictionary[tf.Graph, int]):
        def setdefault(self, graph: tf.Graph, default: int = 0) -> int:
            counted, chosen = super().setdefault(graph, default), choose(graph)
            return counted if chosen is None else chosen

    _random_seed._graph_to_seed_dict = Counters(_random_seed._graph_to_seed_dict)


def op_count(graph: tf.Graph) -> int:
    return int(graph.num_operations())


def eager_seed() -> int | None:
    seed: int | None = _context.global_seed()
    return seed


@contextlib.contextmanager
def eager_seed_set_to(seed: int) -> Iterator[None]:
    """Unlike `tf.random.set_seed`, this can be undone, and does not restart the streams of other ops."""
    context = _context.context()
    before = context._seed, getattr(context, "_rng", None)
    context._seed, context._rng = seed, random.Random(seed)
    try:
        yield
    finally:
        context._seed, context._rng = before


def autograph_as_usual() -> Any:
    """Return a context that undoes a ban on AutoGraph, such as that inside `tf.py_function`."""
    return _autograph.ControlStatusCtx(_autograph.Status.UNSPECIFIED)


def keep_from_autograph(package: str) -> None:
    """Have AutoGraph call a package's code as it is, while it still converts what that code calls back."""
    _autograph_rules.CONVERSION_RULES += (_autograph_rules.DoNotConvert(package),)


def may_cache_variables() -> bool:
    """Tell whether ops join a graph outside any loop, where one read of a variable can serve all its uses."""
    return bool(_rnn._should_cache())


def as_v1_dataset(dataset: tf.data.Dataset) -> Any:
    return dataset if isinstance(dataset, tf.compat.v1.data.Dataset) else _DatasetV1Adapter(dataset)


def array_view(tensor: tf.Tensor) -> Any:
    """Return the value of an eager tensor without copying it."""
    return tensor._numpy()


def mode_of_thread() -> Any:
    """Return the object whose `is_eager` decides whether this thread's ops run at once."""
    return _context.context()._thread_local_data


def element_from(element_spec: Any, tensors: list[tf.Tensor]) -> Any:
    """Return the element that an iterator op has encoded as a flat list."""
    return _structure.from_compatible_tensor_list(element_spec, tensors)


def is_conditional(place: tf.Graph | tf.Operation) -> bool:
    """Tell whether an op, or the next op of a graph, is in a TF1 `cond` or `while_loop`."""
    return place._get_control_flow_context() is not None


def fetch_mapper(graph: tf.Graph, fetches: Any) -> Any:
    """Return a session's reading of fetches: their `unique_fetches()`, and `build_results(values)`."""
    with graph.as_default():
        return _session._FetchMapper.for_fetch(fetches)


def feed_expansion(key: Any) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Return two functions for a feed key: one pairs its dense parts with a value's, and one lists them."""
    return next(
        (pair, parts) for kind, _, pair, parts in _session._REGISTERED_EXPANSIONS if isinstance(key, kind)
    )


def is_closed(session: Any) -> bool:
    return bool(session._closed)


def make_callable(session: Any, feeds: list[str], fetches: list[str], targets: list[str]) -> int:
    """Return the handle of a run that the session has prepared. It does not keep the session alive."""
    options = config_pb2.CallableOptions(feed=feeds, fetch=fetches, target=targets)
    session._extend_graph()
    buffer = _session_api.TF_NewBufferFromString(options.SerializeToString())
    try:
        return int(session._do_call(_session_api.TF_SessionMakeCallable, session._session, buffer))
    finally:
        _session_api.TF_DeleteBuffer(buffer)


def run_callable(session: Any, handle: int, arrays: list[Any]) -> list[Any]:
    results = session._do_call(_session_api.TF_SessionRunCallable, session._session, handle, arrays, None)
    # Unlike those of `Session.run`, these arrays are views: of a variable, a constant or a cached batch.
    return [result.copy() if isinstance(result, np.ndarray) else result for result in results]


def feature_columns() -> Any:
    """Return the module with the bases of TF1's feature columns, and the cache of their transformations."""
    return _module("feature_column.feature_column", "_CategoricalColumn _DenseColumn _LazyBuilder")


def keras_version_utils() -> Any:
    """Return the module whose `swap_class` moves tf-keras classes between their eager and graph bases."""
    path = "tf_keras.src.utils.version_utils"
    return _having(importlib.import_module(path), path, "swap_class")


def keras_internals() -> SimpleNamespace:
    """Return tf-keras's API for graphs, and the private parts behind it that differ from TensorFlow 1.15."""

    def module(path: str, names: str) -> Any:
        return _having(importlib.import_module(f"tf_keras.{path}"), f"tf_keras.{path}", names)

    return SimpleNamespace(
        api=module("api._v1.keras", ""),
        backend=module("src.backend", "_get_logits"),
        losses_utils=module("src.utils.losses_utils", "apply_valid_mask"),
        training_utils=module("src.engine.training_utils_v1", "get_metric_name"),
        GraphLayer=module("src.engine.base_layer_v1", "Layer").Layer,
        GraphModel=module("src.engine.training_v1", "Model").Model,
    )


def prepare_for_slim() -> None:
    """Put back the private names that tf-slim 1.1 reads and TensorFlow has since moved."""
    moved = {
        "framework.ops": {"IndexedSlices": tf.IndexedSlices, "Tensor": tf.Tensor},
        "ops.array_ops": {"stack": tf.stack, "unstack": tf.unstack},
        "ops.control_flow_ops": {
            name: getattr(tf.compat.v1, name) for name in ("Assert", "case", "cond", "while_loop")
        },
        "ops.variable_scope": {"variable": tf.compat.v1.Variable},
    }
    for path, members in moved.items():
        module = _module(path, "")
        vars(module).update({name: value for name, value in members.items() if not hasattr(module, name)})
    layers = _module("layers.normalization", "")
    layers.normalization = importlib.import_module("tf_keras.src.legacy_tf_layers.normalization")
