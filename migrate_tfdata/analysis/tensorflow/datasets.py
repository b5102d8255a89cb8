"""Datasets: the stages of a pipeline, and the structure of its elements."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow import operations, windows
from migrate_tfdata.analysis.tensorflow.operations import as_tensor, batched, map_tensors
from migrate_tfdata.analysis.tensorflow.result_types import constant_type
from migrate_tfdata.analysis.tensorflow.tensors import derived, dtype_named, with_unknown_size
from migrate_tfdata.analysis.trace import Storage
from migrate_tfdata.analysis.values import (
    NONE,
    UNKNOWN,
    Argument,
    Arguments,
    Atom,
    Const,
    Container,
    Dataset,
    Form,
    Function,
    Opaque,
    Tensor,
    Transformation,
    Value,
    atoms,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.symbols.curated import names

_ANY_ELEMENT: Value = (Tensor(Form.UNKNOWN),)
_TEXT_ELEMENT: Value = (Tensor(dtype="string", rank=0),)
# The parameters of the class's methods in 1.15.5, as far as the analysis reads them.
_METHOD_PARAMETERS = {
    "batch": ("batch_size", "drop_remainder"),
    "cache": ("filename",),
    "filter": ("predicate",),
    "flat_map": ("map_func",),
    "from_generator": ("generator", "output_types", "output_shapes", "args"),
    "interleave": ("map_func", "cycle_length", "block_length", "num_parallel_calls"),
    "list_files": ("file_pattern", "shuffle", "seed"),
    "map": ("map_func", "num_parallel_calls"),
    "padded_batch": ("batch_size", "padded_shapes", "padding_values", "drop_remainder"),
    "repeat": ("count",),
    "shuffle": ("buffer_size", "seed", "reshuffle_each_iteration"),
}
_READERS = names("FixedLengthRecordDataset TFRecordDataset TextLineDataset list_files")
_OTHER_SOURCES = names(
    """Counter CsvDataset RandomDataset SqlDataset choose_from_datasets make_batched_features_dataset
    make_csv_dataset sample_from_datasets"""
)
_TRANSFORMATIONS = names(
    """assert_cardinality assert_element_shape batch_and_drop_remainder bucket_by_sequence_length
    copy_to_device dense_to_sparse_batch enumerate_dataset group_by_reducer group_by_window ignore_errors
    map_and_batch padded_batch_and_drop_remainder parallel_interleave parse_example_dataset
    prefetch_to_device rejection_resample scan shuffle_and_repeat sliding_window_batch sloppy_interleave
    take_while unbatch unique"""
)
KEEPS_ELEMENTS = names(
    """assert_cardinality assert_element_shape cache copy_to_device filter ignore_errors prefetch
    prefetch_to_device repeat shard shuffle shuffle_and_repeat skip take take_while unique with_options"""
)
BATCHES = names(
    """batch batch_and_drop_remainder bucket_by_sequence_length padded_batch padded_batch_and_drop_remainder
    sliding_window_batch"""
)
_WHOLE_BATCHES = names("batch_and_drop_remainder padded_batch_and_drop_remainder sliding_window_batch")
_FALSE = Argument((Const(False),))
_FLATTENS = names("flat_map interleave parallel_interleave sloppy_interleave")
# An object of unknown type that has one of these methods is a dataset.
_TELLING_METHODS = names("batch flat_map interleave padded_batch prefetch shuffle")
_SEEDED = names("RandomDataset list_files sample_from_datasets shuffle shuffle_and_repeat")
_FUNCTION_PARAMETERS = ("map_func", "predicate", "key_func", "element_length_func", "class_func")


def call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str]
) -> Value:
    if not name.startswith(("data.", "contrib.data.")):
        return ()
    op = name.rpartition(".")[2]
    named = arguments.named(_METHOD_PARAMETERS.get(op) or parameters or ("tensors",))
    if op in ("load", "save"):
        named = arguments.named(("dataset", "path") if op == "save" else ("path", "element_spec"))
        _note_storage(machine, node, name, named)
        return NONE if op == "save" else (_stage(machine, node, op, named, [], ()),)
    if op in _TRANSFORMATIONS and not name.startswith("data.Dataset."):
        transformation = machine.allocate(node, lambda: Transformation(op, named))
        transformation.arguments = named
        return (transformation,)
    if op in _READERS or op in _OTHER_SOURCES or name.startswith("data.Dataset."):
        inputs = [dataset for value in arguments.values() for dataset in _datasets_in(value)]
        return (_stage(machine, node, op, named, inputs, join(*arguments.values())),)
    return ()


def _note_storage(machine: Machine, node: ast.AST, name: str, named: dict[str, Argument]) -> None:
    machine.note_effect(node)
    machine.note_op(node)
    machine.allocate(
        (node, Storage), lambda: machine.trace.storage.append(Storage(machine.site(node), name, named))
    )


def _datasets_in(value: Value, around: tuple[Container, ...] = ()) -> list[Dataset]:
    """With a dataset listed once for each place that it has. Containers may hold each other."""
    found = atoms(value, Dataset)
    for container in atoms(value, Container):
        if container not in around and atoms(leaves((container,)), Dataset):
            parts = (*container.items.values(), container.rest)
            found += [dataset for part in parts for dataset in _datasets_in(part, (*around, container))]
    return found


def attribute(machine: Machine, node: ast.AST, owner: Dataset, name: str) -> Value:
    if name in ("output_types", "output_shapes", "output_classes", "element_spec"):
        return machine.opaque(node, "tensorflow.structure")
    return ()


def read_file(machine: Machine, node: ast.AST, is_keyed: bool) -> Value:
    """A call of one of our own readers."""
    element = (machine.sequence(node, "tuple", [_TEXT_ELEMENT] * 2),) if is_keyed else _TEXT_ELEMENT
    return (
        machine.allocate(
            node, lambda: Dataset(machine.site(node), "reader", element=element, is_nested=True)
        ),
    )


def unknown_dataset(machine: Machine, node: ast.AST) -> Dataset:
    return machine.allocate(
        (node, "unknown"), lambda: Dataset(machine.site(node), "unknown", element=_ANY_ELEMENT)
    )


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    is_data = isinstance(owner, Opaque) and not owner.origin.startswith(("numpy", "random"))
    if is_data and name in _TELLING_METHODS and _result_is_used(machine, node):
        owner = unknown_dataset(machine, node)
    if not isinstance(owner, Dataset):
        return ()
    if name in ("as_numpy_iterator", "__iter__"):
        machine.trace.eager_loops.append((machine.site(node), owner))
        machine.note_op(node)
        return machine.opaque(node)
    if name == "save":
        _note_storage(machine, node, name, {"dataset": Argument((owner,)), **arguments.named(["path"])})
        return NONE
    if name == "cardinality":
        machine.trace.length_questions.append((machine.site(node), owner))
    if name in ("reduce", "cardinality", "get_single_element"):
        for function in arguments.values()[1:2]:
            with machine.tracing(is_dataset=True):
                machine.call(node, function, Arguments.of(_ANY_ELEMENT, owner.element))
        inputs = [(owner,), operations.effect(machine, node, name)]
        is_scalar = only(arguments.first(), Const) is not None
        return (derived(inputs, Form.DENSE if is_scalar else Form.UNKNOWN, None, 0 if is_scalar else None),)
    if name == "apply":
        return join(*(_apply(machine, node, owner, atom) for atom in arguments.first()))
    named = arguments.named(_METHOD_PARAMETERS.get(name, ("first",)))
    others = atoms(join(*arguments.values()), Dataset)
    return (_stage(machine, node, name, named, [owner, *others], join(*arguments.values())),)


def _result_is_used(machine: Machine, node: ast.AST) -> bool:
    return not isinstance(machine.frame.module.syntax.parents.get(node), ast.Expr)


def _apply(machine: Machine, node: ast.AST, dataset: Dataset, function: Atom) -> Value:
    if isinstance(function, Transformation):
        given = join(*(argument.value for argument in function.arguments.values()))
        return (_stage(machine, node, function.op, function.arguments, [dataset], given),)
    applied = tuple(atoms(machine.call(node, (function,), Arguments.of((dataset,))), Dataset))
    return applied or (_stage(machine, node, "unknown", {}, [dataset], ()),)


def _stage(
    machine: Machine, node: ast.AST, op: str, named: dict[str, Argument], inputs: list[Dataset], given: Value
) -> Dataset:
    def make() -> Dataset:
        machine.trace.datasets.append(Dataset(machine.site(node), op, is_nested=machine.in_dataset))
        return machine.trace.datasets[-1]

    stage = machine.allocate((node, op), make)
    for frame in machine.frame.callers():
        frame.handles_data = True
    for name, argument in named.items():
        earlier = stage.arguments.get(name, argument)
        stage.arguments[name] = Argument(join(earlier.value, argument.value), argument.node)
    stage.inputs = tuple(dict.fromkeys([*stage.inputs, *inputs]))
    stage.joined = tuple(inputs) if len(inputs) > 1 else ()
    if op in _SEEDED and (op != "list_files" or named.get("shuffle", Argument(())).value != (Const(False),)):
        operations.note_seeding(machine, node, named.get("seed"))
        stage.is_random = True
    with machine.tracing(is_dataset=True) as tracing:
        element = _element(machine, node, op, named, inputs)
    for window in atoms(leaves(element), Dataset) if op == "window" else ():
        window.inputs = (stage,)
    stage.element = join(stage.element, element)
    stage.sources |= tracing.sources | sources_of(join(given, tuple(inputs)))
    stage.is_random |= tracing.is_random
    stage.draws_with_op_seed |= tracing.has_op_seed
    stage.calls_python |= tracing.calls_python
    stage.callbacks = list(dict.fromkeys(stage.callbacks + tracing.callbacks))
    return stage


def _element(
    machine: Machine, node: ast.AST, op: str, named: dict[str, Argument], inputs: list[Dataset]
) -> Value:
    before = join(*(dataset.element for dataset in inputs)) or _ANY_ELEMENT
    first = next(iter(named.values()), Argument(())).value
    results: Value = ()
    for parameter in _FUNCTION_PARAMETERS:
        if parameter in named:
            results = _call_on_element(machine, node, named[parameter].value, before)
    if op in KEEPS_ELEMENTS or op in ("concatenate", "choose_from_datasets", "sample_from_datasets"):
        return before
    if op in _READERS:
        return _TEXT_ELEMENT
    if op in ("range", "Counter", "RandomDataset"):
        return (Tensor(dtype="int64", rank=0),)
    if op in ("map", "map_and_batch", "from_tensors"):
        element = as_element(machine, node, first if op == "from_tensors" else results, op != "from_tensors")
        return _batched(machine, node, op, named, element) if op == "map_and_batch" else element
    if op in BATCHES:
        return _batched(machine, node, op, named, before)
    if op in ("from_tensor_slices", "unbatch"):
        whole = before if op == "unbatch" else as_element(machine, node, first, False)
        return map_tensors(machine, node, whole, lambda atom: (_sliced(atom),), ("sliced",))
    if op == "group_by_window" and "reduce_func" in named:
        window = machine.allocate(
            (node, "window"), lambda: Dataset(machine.site(node), "window", is_nested=True)
        )
        window.element = before
        results = machine.call(node, named["reduce_func"].value, Arguments.of((Tensor(),), (window,)))
    if op in _FLATTENS or op == "group_by_window":
        return join(*(atom.element if isinstance(atom, Dataset) else _ANY_ELEMENT for atom in results))
    if op == "zip":
        return map_tensors(
            machine, node, first, lambda a: a.element if isinstance(a, Dataset) else _ANY_ELEMENT
        )
    if op in ("enumerate", "enumerate_dataset"):
        return (machine.sequence(node, "tuple", [(Tensor(dtype="int64", rank=0),), before]),)
    if op == "window":
        return map_tensors(machine, node, before, lambda atom: (_window(machine, node, atom),))
    if op == "from_generator":
        returned = atoms(operations.run_in_python(machine, node, first, UNKNOWN), Container)
        types = named.get("output_types", Argument(UNKNOWN)).value
        yielded = join(*(iterable.members() for iterable in returned))
        element = operations.with_ranks_of(machine, node, element_of_types(machine, node, types), yielded)
        if "output_shapes" in named:
            return element
        return map_tensors(machine, node, element, with_unknown_size, ("unknown size",))
    if op == "CsvDataset":
        return (machine.container(node, "tuple", rest=(Tensor(rank=0),)),)
    machine.escape(
        node,
        tuple(a for a in join(*(a.value for a in named.values())) if not isinstance(a, (Tensor, Dataset))),
    )
    return _ANY_ELEMENT


def element_of_types(machine: Machine, node: ast.AST, types: Value) -> Value:
    def tensor(atom: Atom) -> Value:
        return (Tensor(dtype=dtype),) if (dtype := dtype_named((atom,))) else _ANY_ELEMENT

    return map_tensors(machine, node, types, tensor)


def _window(machine: Machine, node: ast.AST, atom: Atom) -> Dataset:
    return machine.allocate(
        (node, atom), lambda: Dataset(machine.site(node), "window", element=(atom,), is_nested=True)
    )


def _call_on_element(machine: Machine, node: ast.AST, function: Value, element: Value) -> Value:
    """A plain tuple is spread over the parameters. Each call gets containers of its own to change."""
    results: list[Value] = []
    for atom in map_tensors(machine, node, element, lambda leaf: (leaf,), ("given",)):
        if (stage := windows.window_stage(atom)) and _is_spread_too_wide(function, atom):
            arguments = Arguments.of(windows.as_zipped(machine, node, stage))
        elif isinstance(atom, Container) and atom.kind == "tuple" and not atom.cls:
            arguments = Arguments([Argument(item) for item in atom.items.values()], spread=atom.rest)
        elif atom in _ANY_ELEMENT:
            arguments = Arguments(spread=_ANY_ELEMENT)
        else:
            arguments = Arguments.of((atom,))
        results.append(machine.call(node, function, arguments))
    return join(*results)


def _is_spread_too_wide(function: Value, element: Atom) -> bool:
    callee = only(function, Function)
    is_several = isinstance(element, Container) and element.kind == "tuple" and len(element.items) > 1
    return (
        is_several and callee is not None and len(callee.node.args.args) == 1 and not callee.node.args.vararg
    )


def as_element(machine: Machine, node: ast.AST, value: Value, list_is_tuple: bool, depth: int = 0) -> Value:
    """What a Python structure becomes as an element: a list is one tensor, except at the top of a map."""

    def convert(atom: Atom) -> Value:
        if isinstance(atom, Opaque) and atom.origin.startswith(("numpy", "number", "text")):
            return (Tensor(Form.DENSE, *constant_type((atom,))),)
        if isinstance(atom, Dataset):
            return (atom,)
        if not isinstance(atom, Container) or depth > 6:
            tensor = as_tensor(atom)
            plain = Tensor(tensor.form, tensor.dtype, tensor.rank, has_unknown_size=tensor.has_unknown_size)
            return () if atom in NONE else (plain,)
        if atom.kind == "list" and not list_is_tuple:
            dtype, rank = constant_type((atom,))
            if rank is not None:
                return (Tensor(dtype=dtype, rank=rank),)
            return (batched(Tensor()) if not atoms(atom.members(), Container) else Tensor(),)
        items = {key: as_element(machine, node, item, False, depth + 1) for key, item in atom.items.items()}
        rest = as_element(machine, node, atom.rest, False, depth + 1)
        copy = machine.container(
            (node, "element", atom), "tuple" if atom.kind == "list" else atom.kind, items, rest
        )
        copy.cls, copy.keys = atom.cls, atom.keys
        return (copy,)

    return join(*map(convert, value))


def _batched(machine: Machine, node: ast.AST, op: str, named: dict[str, Argument], element: Value) -> Value:
    drops_remainder = op in _WHOLE_BATCHES or named.get("drop_remainder", _FALSE).value != _FALSE.value

    def stacked(atom: Atom) -> Value:
        tensor = batched(as_tensor(atom))
        is_padded = "padded" in op or op == "bucket_by_sequence_length"
        if drops_remainder:
            return (replace(tensor, has_unknown_size=tensor.has_unknown_size and not is_padded),)
        return with_unknown_size(tensor)

    return map_tensors(machine, node, element, stacked, ("batched",))


def _sliced(atom: Atom) -> Tensor:
    tensor = as_tensor(atom)
    rank = tensor.rank - 1 if tensor.rank and tensor.rank > 0 else None
    return replace(tensor, rank=rank, has_unknown_size=False)
