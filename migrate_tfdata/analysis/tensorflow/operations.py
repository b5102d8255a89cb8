"""Calls that build ops: what they depend on, and as much as is known of their results."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.tensorflow.control_flow import results_apart
from migrate_tfdata.analysis.tensorflow.looks import look_at
from migrate_tfdata.analysis.tensorflow.result_types import constant_type, length, result_type
from migrate_tfdata.analysis.tensorflow.tensors import (
    all_dense,
    common_type,
    derived,
    dtype_named,
    has_unknown_size,
    uncertain,
    with_unknown_size,
)
from migrate_tfdata.analysis.trace import GraphSeed, Run, Seeding
from migrate_tfdata.analysis.values import (
    NONE,
    SOME_AXES,
    TEXT,
    UNKNOWN,
    Argument,
    Arguments,
    Array,
    Atom,
    BoundMethod,
    Const,
    Container,
    DataIterator,
    Dataset,
    Effect,
    Fetched,
    Form,
    Function,
    Handle,
    Initializer,
    Partial,
    Plumbing,
    Session,
    Source,
    Static,
    Table,
    Tensor,
    Value,
    atoms,
    join,
    leaves,
    only,
    risks_of,
    sources_of,
)
from migrate_tfdata.symbols import ops
from migrate_tfdata.symbols.fates import prefixes

DEFAULT_GRAPH = "default graph"
_GLOBAL_SEED = "global seed"
_CALLABLES = (Function, BoundMethod, Partial)
_NOT_OPERANDS = (DataIterator, Handle, Initializer, Plumbing, Session)
_FEATURES = {
    "io.FixedLenFeature": Form.DENSE,
    "io.FixedLenSequenceFeature": Form.DENSE,
    "io.VarLenFeature": Form.SPARSE,
}


def call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str]
) -> Value:
    named = arguments.named(parameters)
    if name == "random.set_seed":
        return _set_seed(machine, node)
    if name in ops.TABLES:
        return _table(machine, node, arguments)
    if name.startswith("feature_column."):
        return _feature_column(machine, node, name, arguments)
    if any(prefix in ops.NOT_OPS for prefix in prefixes(name)):
        return _not_an_op(machine, node, name, arguments)
    if name in _FEATURES:
        return (_feature(name, named),)
    if name == "nest.map_structure":
        return _map_structure(machine, node, arguments)

    inputs = arguments.values()
    machine.escape(node, tuple(atom for atom in leaves(join(*inputs)) if isinstance(atom, _NOT_OPERANDS)))
    returned: Value = ()
    if name in ops.PYTHON_CALLS:
        returned = run_in_python(machine, node, arguments.first(), named.get("inp", Argument(UNKNOWN)).value)
    elif callables := tuple(atom for atom in leaves(join(*inputs)) if isinstance(atom, _CALLABLES)):
        inputs.append(_trace_branches(machine, node, callables))
    if name in ops.RANDOM:
        note_seeding(machine, node, named.get("seed"))
    if name in ops.RANDOM or name in ops.ACTS_ON_THE_WORLD:
        inputs.append(effect(machine, node, name))
    result = _result(machine, node, name, named, inputs)
    if name in ("case", "cond", "while_loop") and node in machine.trace.branch_results:
        result = results_apart(machine, node, result, named)
    if name in ops.READS_ONLY_THE_SHAPE and _may_be_folded(machine, name, arguments.first()):
        result = tuple(map(uncertain, atoms(result, Tensor)))
    if name in ops.GIVES_UNKNOWN_SIZE or (name in ops.KEEPS_SHAPE and has_unknown_size(arguments.first())):
        result = map_tensors(machine, node, result, with_unknown_size, ("unknown size",))
    return with_ranks_of(machine, node, result, returned) if returned else result


def _may_be_folded(machine: Machine, name: str, operand: Value) -> bool:
    return name == "rank" or machine.has_set_shapes or not has_unknown_size(operand)


def effect(machine: Machine, node: ast.AST, name: str) -> Value:
    """Outside a dataset, an op with an effect happens when it is run, not when it is built."""
    if machine.in_dataset or not machine.frame.module.dialect.builds_graphs:
        return ()
    sources = frozenset[Source]([machine.allocate((node, Effect), lambda: Effect(machine.site(node), name))])
    return (Tensor(sources=sources, certain=sources),)


def note_seeding(
    machine: Machine, node: ast.AST, op_seed: Argument | None, becomes_a_stage: bool = False
) -> None:
    seed = op_seed if op_seed and op_seed.value != NONE else None
    for tracing in machine.tracings:
        tracing.is_random = True
        tracing.has_op_seed |= seed is not None
    graph_seeds = machine.state.value((_GLOBAL_SEED, machine.state.value(DEFAULT_GRAPH)))
    in_dataset = machine.in_dataset or becomes_a_stage
    seeding = Seeding(machine.site(node), seed, graph_seeds, machine.state.value(_GLOBAL_SEED), in_dataset)
    machine.trace.seedings.setdefault((machine.frame, node), seeding)


def _set_seed(machine: Machine, node: ast.AST) -> Value:
    def make() -> GraphSeed:
        machine.trace.seeds.append(GraphSeed(machine.site(node)))
        return machine.trace.seeds[-1]

    machine.note_effect(node)
    seed = Binding((machine.allocate(node, make),))
    machine.state.set((_GLOBAL_SEED, machine.state.value(DEFAULT_GRAPH)), seed)
    machine.state.set(_GLOBAL_SEED, seed)
    return NONE


def run_in_python(machine: Machine, node: ast.AST, function: Value, inputs: Value) -> Value:
    """Follow a function that TensorFlow calls later, with NumPy values, and give what it returns."""
    frame, effects = machine.frame, [set(caller.effects) for caller in machine.frame.callers()]
    tracings, machine.tracings = machine.tracings, []
    run = machine.trace.python_calls.setdefault(node, Run(machine.site(node), Argument(inputs), None))
    listed = only(inputs, Container)
    arguments = Arguments(spread=(Fetched(run),))
    if listed and not listed.rest:
        arguments = Arguments.of(*((Fetched(run, *common_type(item)),) for item in listed.items.values()))
    with machine.looping(node):
        returned = machine.call(node, function, arguments)
    machine.trace.callback_results += returned
    machine.tracings = tracings
    # Whatever it does, building the op did not do it.
    for caller, earlier in zip(frame.callers(), effects, strict=True):
        caller.effects = earlier
    for tracing in tracings:
        tracing.calls_python = True
        tracing.callbacks += frame.callees.get(node, [])
    return returned


def with_ranks_of(machine: Machine, node: ast.AST, declared: Value, given: Value) -> Value:
    """Tensors whose types were declared get the ranks of the Python values that fill them."""
    if tensor := only(declared, Tensor):
        return (replace(tensor, rank=constant_type(given)[1]),) if tensor.form is Form.DENSE else declared
    structure, parts = only(declared, Container), atoms(given, Container)
    if not structure or not parts or len(parts) < len(given) or any(part.rest for part in parts):
        return declared
    items = {
        key: with_ranks_of(machine, node, item, join(*(part.items.get(key, UNKNOWN) for part in parts)))
        for key, item in structure.items.items()
    }
    ranked = machine.container((node, "ranked", structure), structure.kind, items, structure.rest)
    ranked.cls, ranked.keys = structure.cls, structure.keys
    return (ranked,)


def _trace_branches(machine: Machine, node: ast.AST, functions: Value) -> Value:
    with machine.tracing(is_dataset=False) as tracing:
        results = machine.call(node, functions, Arguments(spread=(Tensor(Form.UNKNOWN),)))
    if not machine.in_dataset:
        machine.trace.branch_results[node] = results
    # A tensor that a branch only captures is computed whichever branch is taken.
    sources, risks = sources_of(results) | tracing.sources, risks_of(results) | tracing.risks
    return (Tensor(sources=sources, certain=frozenset(tracing.sources), risks=risks, certain_risks=risks),)


def _not_an_op(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    given = join(*arguments.values())
    handed = tuple(atom for atom in leaves(given) if not isinstance(atom, Fetched))
    only_looks = name.startswith("logging.") or name in ("is_tensor", "name_scope")
    machine.escape(node, look_at(machine, node, handed) if only_looks else handed)
    if name.startswith(("io.gfile", "io.TFRecordWriter", "logging", "app", "flags")):
        machine.note_effect(node)
    is_for_writing = any("w" in str(atom.value) for atom in atoms(given[1:], Const))
    if name == "io.TFRecordWriter" or (name == "io.gfile.GFile" and is_for_writing):
        machine.trace.file_writes.append((machine.site(node), arguments.first()))
    if name.startswith("lookup."):
        return (machine.allocate(node, lambda: Table(machine.site(node), arguments)),)
    result = machine.opaque(node, f"tensorflow.{name}")
    if name == "TensorSpec":
        machine.trace.spec_shapes[result[0]] = arguments.named(["shape"]).get("shape", Argument(())).value
    return result


def _table(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    def make() -> Table:
        initializer = only(arguments.first(), Table)
        machine.trace.tables.append(
            Table(machine.site(node), initializer.arguments if initializer else arguments)
        )
        return machine.trace.tables[-1]

    machine.note_effect(node)
    machine.escape(node, join(*arguments.values()))
    return (machine.allocate(node, make),)


def call_table_method(name: str, arguments: Arguments) -> Value:
    keys = arguments.first()
    if name == "size":
        return (Tensor(dtype="int64", rank=0),)
    form = Form.DENSE if name == "lookup" and all_dense(keys) else Form.UNKNOWN
    return (derived(arguments.values(), form, None, common_type(keys)[1]),)


def _feature_column(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    """A column only describes a feature. Its variables are made by the layer that is given it."""
    given = leaves(join(*arguments.values()))
    machine.escape(node, tuple(atom for atom in given if isinstance(atom, _CALLABLES)))
    if name != "feature_column.make_parse_example_spec":
        return machine.opaque(node, f"tensorflow.{name}")
    spec = machine.container(node, "dict", rest=(Tensor(Form.UNKNOWN, is_feature=True),))
    spec.keys = TEXT
    return (spec,)


def _feature(name: str, named: dict[str, Argument]) -> Tensor:
    """A feature's description stands for the tensor that parsing one example gives."""
    rank = length(named["shape"].value) if "shape" in named else None
    dtype = dtype_named(named["dtype"].value) if "dtype" in named else None
    return Tensor(
        _FEATURES[name], dtype, rank if name == "io.FixedLenFeature" else SOME_AXES, is_feature=True
    )


def map_tensors(
    machine: Machine,
    node: ast.AST,
    value: Value,
    change: Callable[[Atom], Value],
    path: tuple[object, ...] = (),
) -> Value:
    """A copy of a structure in which each leaf is changed."""

    def mapped(atom: Atom) -> Value:
        if not isinstance(atom, Container) or len(path) > 8:
            return change(atom)
        here = (*path, atom)
        items = {
            key: map_tensors(machine, node, item, change, (*here, key)) for key, item in atom.items.items()
        }
        copy = machine.container(
            (node, here), atom.kind, items, map_tensors(machine, node, atom.rest, change, here)
        )
        copy.cls, copy.keys, copy.optional = atom.cls, atom.keys, atom.optional
        return (copy,)

    return join(*map(mapped, value))


def as_tensor(atom: Atom) -> Tensor:
    if isinstance(atom, Tensor):
        return atom
    if isinstance(atom, Static):
        return Tensor(rank=0 if atom.kind in ("dimension", "size") else None)
    form = Form.DENSE if isinstance(atom, Const) else Form.UNKNOWN
    return Tensor(form, *constant_type((atom,))) if isinstance(atom, (Const, Array)) else Tensor(form)


def batched(tensor: Tensor) -> Tensor:
    rank = SOME_AXES if tensor.rank in (None, SOME_AXES) else (tensor.rank or 0) + 1
    may_be_structure = tensor.form is Form.UNKNOWN and tensor.rank is None
    return replace(tensor, rank=None if may_be_structure else rank)


def _map_structure(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    function, *structures = [*arguments.values(), ()]

    def change(atom: Atom) -> Value:
        others = [tuple(leaves(structure)) for structure in structures[1:-1]]
        return machine.call(node, function, Arguments.of((atom,), *others))

    return map_tensors(machine, node, structures[0], change) if structures else UNKNOWN


def _result(
    machine: Machine, node: ast.AST, name: str, named: dict[str, Argument], inputs: list[Value]
) -> Value:
    base = derived(inputs, Form.UNKNOWN)
    if name in ("io.parse_example", "io.parse_single_example") and "features" in named:
        return _parsed(machine, node, named["features"].value, base, is_batch=name == "io.parse_example")
    if name == "io.parse_single_sequence_example":
        specs = [
            named[key].value if key in named else () for key in ("context_features", "sequence_features")
        ]
        parts = [_parsed(machine, node, spec, base, is_batch=False) for spec in specs]
        return (machine.sequence(node, "tuple", parts),)
    if name in ops.PYTHON_CALLS and "Tout" in named:
        return map_tensors(
            machine,
            node,
            named["Tout"].value,
            lambda atom: (
                replace(base, form=Form.DENSE, dtype=dtype_named((atom,))) if dtype_named((atom,)) else base,
            ),
        )
    if name in ops.SEVERAL_DENSE:
        rank = common_type(inputs[0])[1] if name == "io.decode_csv" else None
        several = machine.container(node, "list", rest=(replace(base, form=Form.DENSE, rank=rank),))
        several.kind = "list" if name in ("io.decode_csv", "split", "unstack") else "namespace"
        return (several,)
    if name in ops.RAGGED or name.startswith("RaggedTensor.from_"):
        return (replace(base, form=Form.RAGGED),)
    is_tf2_split = name in ops.RAGGED_IN_TF2 and not machine.frame.module.dialect.builds_graphs
    keeps_rows = name in ops.KEEPS_ROWS and any(one.form is Form.RAGGED for one in atoms(inputs[0], Tensor))
    if keeps_rows or (is_tf2_split and common_type(inputs[0])[1] != 0):
        return (replace(base, form=Form.RAGGED),)
    if name in ops.SPARSE:
        return (replace(base, form=Form.SPARSE),)
    if name == "data.experimental.cardinality":
        machine.trace.length_questions += [(machine.site(node), last) for last in atoms(inputs[0], Dataset)]
        return (replace(base, form=Form.DENSE, dtype="int64", rank=0),)
    operands = join(*inputs)
    is_total = name in ops.REDUCTIONS and len(inputs) == 1
    is_dense = (
        name in ops.ALWAYS_DENSE
        or is_total
        or (ops.gives_one_dense_tensor(name) and not _may_be_composite(name, operands))
    )
    if atoms(operands, Dataset):
        return (base,)
    dtype, rank = result_type(name, named, inputs)
    return (replace(base, form=Form.DENSE if is_dense else base.form, dtype=dtype, rank=rank),)


def _may_be_composite(name: str, operands: Value) -> bool:
    return not all_dense(operands) and not name.startswith(("image.", "io.", "nn.", "random.", "reshape"))


def _parsed(machine: Machine, node: ast.AST, spec: Value, base: Tensor, is_batch: bool) -> Value:
    def change(atom: Atom) -> Value:
        feature = replace(atom, is_feature=False) if isinstance(atom, Tensor) else base
        shaped = batched(feature) if is_batch else feature
        return (replace(base, form=shaped.form, dtype=shaped.dtype, rank=shaped.rank),)

    return map_tensors(machine, node, spec, change) or (base,)
