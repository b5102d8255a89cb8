"""Whether the shim is sure to give a graph-seeded op the seed that it had on TensorFlow 1.15.

That seed is the number of ops built before it, so all of those must come from calls that are known to build
as many ops on both versions. `tests/shims/programs/op_counts.py` compares each call that is listed here.
"""

import ast
import sys
from collections.abc import Iterator

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.analysis.values import (
    Atom,
    DataIterator,
    Dataset,
    External,
    Method,
    Queue,
    Tensor,
    built_in,
)
from migrate_tfdata.rules.behaviour.splits.counts import called_name
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name

COUNTED_CALLS = names(
    """FixedLengthRecordDataset RandomShuffleQueue TFRecordDataset TFRecordReader TextLineDataset
    TextLineReader WholeFileReader cast constant convert_to_tensor from_generator from_structure
    from_tensor_slices from_tensors list_files make_initializable_iterator make_one_shot_iterator placeholder
    random_shuffle random_uniform range range_input_producer shuffle slice_input_producer
    string_input_producer to_float uniform zip"""
)
COUNTED_METHODS = names(
    """batch cache close concatenate dequeue dequeue_many enqueue enqueue_many filter flat_map get_next
    make_initializable_iterator make_initializer make_one_shot_iterator map prefetch read repeat
    shard shuffle skip take"""
)
_CALLS_WITHOUT_OPS = names(
    """ConfigProto Example Feature Features BytesList FloatList Int64List FixedLenFeature Graph Session
    TFRecordWriter VarLenFeature name_scope reset_default_graph set_random_seed set_verbosity"""
)
_COUNTED_OPERATORS = (ast.Add, ast.Sub, ast.Mult)
_KNOWN_LIBRARIES = sys.stdlib_module_names | {"compat_shims", "numpy", "tensorflow"}
_CONTROL_FLOW = (ast.If, ast.IfExp, ast.BoolOp, ast.For, ast.While)


def has_same_seed_on_shim(site: Site, is_in_dataset: bool) -> bool:
    if not all(_builds_ops_in_sight(frame.module) for frame in site.frame.callers()):
        return False
    if is_in_dataset:
        return _is_counted_in_function(site)
    *_, outermost = site.frame.callers()
    return (
        not site.loops
        and not site.is_deferred
        and not outermost.module.modules.importers[outermost.module]
        and all(
            _is_counted(frame, node)
            for frame in site.frame.callers()
            for node in _evaluated_by(frame, frame.call_towards(site), frame is site.frame)
        )
    )


def _builds_ops_in_sight(module: Module) -> bool:
    """No other library, and no other module of the project, can add to its graph."""
    modules = reachable([module], lambda one: one.imported)
    libraries = {dotted.partition(".")[0] for one in modules for dotted, _ in one.outside_uses}
    return libraries <= _KNOWN_LIBRARIES and not any(
        one.tensorflow_uses for one in modules if one is not module
    )


def _is_counted_in_function(draw: Site) -> bool:
    """A stage's function has a graph of its own, which AutoGraph builds."""
    frame = draw.frame
    around = frame.module.syntax.ancestors(draw.node)
    function = next(node for node in around if isinstance(node, (ast.Lambda, ast.FunctionDef, ast.Module)))
    is_given_to_stage = isinstance(function, ast.Lambda) or (
        frame.function is not None and not frame.is_direct
    )
    if not is_given_to_stage or any(isinstance(node, _CONTROL_FLOW) for node in ast.walk(function)):
        return False
    earlier = (node for node in ast.walk(function) if node in frame.values and _end(node) <= _end(draw.node))
    return all(_is_counted(frame, node) for node in earlier)


def _evaluated_by(frame: Frame, last: ast.AST | None, includes_last: bool) -> Iterator[ast.AST]:
    """The frame's own expressions, up to `last`. Those in a stage's lambda are not in the outer graph."""
    syntax = frame.module.syntax
    for node in frame.values:
        is_earlier = last is None or (_end(node) <= _end(last) and (includes_last or node is not last))
        if is_earlier and not any(isinstance(outer, ast.Lambda) for outer in syntax.ancestors(node)):
            yield node


def _end(node: ast.AST) -> tuple[int, int]:
    return (node.end_lineno or 0, node.end_col_offset or 0) if isinstance(node, ast.expr) else (0, 0)


def _is_counted(frame: Frame, node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        called = frame.direct_callees(node)
        if called:
            return all(_is_counted(one, inner) for one in called for inner in _evaluated_by(one, None, True))
        return all(_is_counted_call(frame, node, callee) for callee in frame.values.get(node.func, ()))
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, _COUNTED_OPERATORS) or not built_in(frame.values[node])
    if isinstance(node, ast.Subscript):
        return not any(isinstance(atom, Tensor) for atom in frame.values.get(node.value, ()))
    return not (isinstance(node, ast.UnaryOp) and built_in(frame.values[node]))


def _is_counted_call(frame: Frame, call: ast.Call, callee: Atom) -> bool:
    name = called_name(call)
    if isinstance(callee, External) and (api := api_name(callee.dotted)):
        name = api.name.rpartition(".")[2]
        is_parallel = name == "TFRecordDataset" and (
            len(call.args) > 3 or any(word.arg in ("num_parallel_reads", None) for word in call.keywords)
        )
        return (
            not is_parallel
            and not api.name.startswith(("contrib.", "keras."))
            and name in COUNTED_CALLS | _CALLS_WITHOUT_OPS
        )
    if isinstance(callee, Method) and isinstance(callee.receiver, (Dataset, DataIterator, Queue, Tensor)):
        return name in COUNTED_METHODS
    # Python's own functions build nothing, unless they are given something that does.
    is_plain = isinstance(callee, (External, Method)) and call not in frame.callees
    return is_plain and (name in ("print", "run", "as_default") or not built_in(frame.values[call]))
