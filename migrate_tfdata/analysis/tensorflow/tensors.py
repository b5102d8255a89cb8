"""Tensors as Python objects: indexing, operators, attributes and static shapes."""

import ast
import re
from dataclasses import replace

from migrate_tfdata.analysis.arrays.types import broadcast_rank, converted_type, rank_after_index
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.values import (
    NONE,
    SOME_AXES,
    UNKNOWN,
    Arguments,
    Atom,
    Const,
    Container,
    Dequeue,
    External,
    Form,
    GraphState,
    Opaque,
    Pull,
    Risk,
    Source,
    Static,
    Tensor,
    Value,
    atoms,
    certain_risks,
    certain_sources,
    is_python_number,
    is_take,
    join,
    leaves,
    only,
    risks_of,
    sources_of,
)

_DTYPE = re.compile(r"(u?int|b?float|complex)\d+|bool|string")
_DTYPE_SPELLINGS = {"double": "float64", "half": "float16"}


def derived(inputs: list[Value], form: Form, dtype: str | None = None, rank: int | None = None) -> Tensor:
    """The result of an op."""
    given = join(*inputs)
    sources = sources_of(given)
    if not sources:
        return Tensor(form, dtype, rank)
    certain = frozenset[Source]().union(*map(certain_sources, inputs))
    risks = risks_of(given)
    needed = frozenset[Risk]().union(*map(certain_risks, inputs)) if risks else risks
    return Tensor(form, dtype, rank, sources, certain, risks=risks, certain_risks=needed)


def uncertain(tensor: Tensor) -> Tensor:
    """The same tensor, for an op that need not run the takes among its inputs."""
    return replace(tensor, certain=frozenset(source for source in tensor.certain if not is_take(source)))


def has_unknown_size(value: Value) -> bool:
    return bool(value) and all(
        isinstance(atom, Tensor) and (atom.has_unknown_size or atom.form is Form.SPARSE) for atom in value
    )


def with_unknown_size(atom: Atom) -> Value:
    return (replace(atom, has_unknown_size=True) if isinstance(atom, Tensor) else atom,)


def dtype_named(value: Value) -> str | None:
    """The dtype that an argument such as `tf.int64` names."""
    named = only(value, External)
    name = named.dotted.rpartition(".")[2] if named else None
    name = _DTYPE_SPELLINGS.get(name or "", name)
    return name if name and _DTYPE.fullmatch(name) else None


def common_type(value: Value) -> tuple[str | None, int | None]:
    """The dtype and the rank, each where all the alternatives agree on it."""
    if len(atoms(value, Tensor)) != len(value):
        return None, None
    dtypes, ranks = (
        {atom.dtype for atom in atoms(value, Tensor)},
        {atom.rank for atom in atoms(value, Tensor)},
    )
    return dtypes.pop() if len(dtypes) == 1 else None, ranks.pop() if len(ranks) == 1 else None


def all_dense(value: Value) -> bool:
    return all(atom.form is Form.DENSE for atom in atoms(leaves(value), Tensor))


def operator_result(operator: ast.AST, operands: list[Value]) -> Value:
    given = tuple(atoms(join(*operands), Tensor))
    # The operands of an op all have one dtype.
    dtype = next(filter(None, (common_type(operand)[0] for operand in operands)), None)
    if isinstance(operator, ast.cmpop):
        dtype = "bool"
    elif isinstance(operator, ast.Div) and not (dtype or "").startswith("float"):
        dtype = None
    ranks = [(common_type(one)[1] if atoms(one, Tensor) else converted_type(one).rank) for one in operands]
    rank = broadcast_rank(ranks)
    if rank is None and any(atom.rank for atom in given):
        rank = SOME_AXES
    result = derived(operands, Form.DENSE if all_dense(given) else Form.UNKNOWN, dtype, rank)
    # Broadcasting against another shape could settle an unknown size.
    shaped = [operand for operand in operands if not all(map(is_python_number, operand))]
    return with_unknown_size(result) if len(shaped) == 1 and has_unknown_size(shaped[0]) else (result,)


def item(owner: Tensor, key: Value) -> Value:
    if owner.form is Form.UNKNOWN and not sources_of(key):
        is_field = all(isinstance(atom, Const) and isinstance(atom.value, str) for atom in key)
        rank = None if is_field or owner.rank is None else rank_after_index(owner.rank, key)
        origin = owner.origin if is_field else None
        part = derived([(owner,)], Form.UNKNOWN, owner.dtype, rank)
        part = replace(part, origin=origin, has_unknown_size=is_field and owner.has_unknown_size)
        return (uncertain(part) if _may_pick_a_member(owner, key) else part,)
    form = Form.DENSE if owner.form is Form.DENSE else Form.UNKNOWN
    return (derived([(owner,), key], form, owner.dtype, rank_after_index(owner.rank, key)),)


def _may_pick_a_member(owner: Tensor, key: Value) -> bool:
    """What a model gives may be a structure, such as the results of a loop, whose members need less."""
    is_of_model = any(type(source) is GraphState for source in owner.sources)
    return is_of_model and owner.rank is None and not atoms(key, Container)


def static_item(owner: Static, key: Value) -> Value:
    is_slice = any(atom.kind == "slice" for atom in atoms(key, Container))
    kind = "other" if owner.kind != "shape" else "shape" if is_slice else "dimension"
    return (Static(kind, owner.of_tensor),)


def note_unknown_size_test(machine: Machine, node: ast.AST, value: Value) -> None:
    """Eager code sees each element's own sizes, none of which is unknown."""
    if not machine.in_dataset and any(size.of_tensor for size in atoms(value, Static)):
        machine.note_static_shapes(node)


def _may_be_a_short_batch(tensor: Tensor) -> bool:
    takes = atoms(tensor.sources, Dequeue)
    is_batch = atoms(tensor.sources, Pull) or any(
        "allow_smaller_final_batch" in one.arguments for one in takes
    )
    return bool(is_batch)


def attribute(machine: Machine, node: ast.AST, owner: Atom, name: str) -> Value:
    if isinstance(owner, Static):
        if name in ("as_list", "is_compatible_with", "is_fully_defined", "num_elements"):
            return ()
        is_size = owner.kind == "dimension" and name == "value"
        return (Static("size" if is_size else "other", owner.of_tensor),)
    if name == "shape" and isinstance(owner, (Tensor, Opaque)):
        return (Static("shape", of_tensor=isinstance(owner, Tensor)),)
    if not isinstance(owner, Tensor):
        return ()
    parent = machine.frame.module.syntax.parents.get(node)
    if name in ("eval", "run") or (isinstance(parent, ast.Call) and parent.func is node):
        return ()
    if name == "dtype":
        return (Static("other"),)
    if name in ("name", "op", "graph", "device", "consumers"):
        if machine.frame.module.dialect.builds_graphs and not machine.in_dataset:
            machine.doubt(node, f"it reads `.{name}` of a tensor, which only tensors in a graph have")
        return UNKNOWN
    if owner.form is Form.SPARSE:
        part = derived([(owner,)], Form.DENSE, owner.dtype if name == "values" else "int64", SOME_AXES)
        return (part,) if name == "dense_shape" else with_unknown_size(part)
    return (derived([(owner,)], Form.UNKNOWN),)


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    if isinstance(owner, Static):
        return (Static("other"),)
    if name == "get_shape":
        return (Static("shape"),)
    assert isinstance(owner, Tensor)
    if name in ("assign", "assign_add", "assign_sub"):
        return (derived([(owner,), *arguments.values()], Form.UNKNOWN, owner.dtype, owner.rank),)
    if name == "set_shape":
        machine.has_set_shapes = True
        if _may_be_a_short_batch(owner) and not machine.in_dataset:
            machine.note_static_shapes(node)  # A graph never checked the real shape against this one.
    if name in ("set_shape", "update", "pop"):
        redefine(machine, node, join(*arguments.values()) if name == "update" else ())
        if name != "pop":
            return NONE
    if name == "numpy" or (name == "keys" and isinstance(owner.origin, Pull)):
        return machine.opaque(node)
    part = derived([(owner,), *arguments.values()], Form.UNKNOWN)
    if name == "items":
        pair = machine.sequence((node, "pair"), "tuple", [UNKNOWN, (part,)])
        return (machine.container(node, "iterable", rest=(pair,)),)
    return (part,)


def redefine(machine: Machine, node: ast.AST, added: Value) -> None:
    """`x.set_shape(...)` and `x[key] = ...` count as further definitions of the variable `x`."""
    target = node.func if isinstance(node, ast.Call) else node
    while isinstance(target, (ast.Attribute, ast.Subscript)) and target not in machine.frame.reaching:
        target = target.value
    for earlier in machine.frame.reaching.get(target, ())[:1]:
        if earlier.variable and (binding := machine.state.get(earlier.variable)):
            value = binding.value
            if sources_of(added):
                value = (derived([value, added], Form.UNKNOWN),)
            definitions = dict.fromkeys([*binding.definitions, machine.definition(node, None, value)])
            machine.state.set(earlier.variable, Binding(value, tuple(definitions)))
