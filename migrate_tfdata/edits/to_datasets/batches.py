"""`tf.train.batch` and its relatives. Their batches cross epochs, and a short last one is dropped."""

import ast

from migrate_tfdata.analysis.interpreter.containers import exact_items
from migrate_tfdata.analysis.tensorflow.moving import STREAM
from migrate_tfdata.analysis.values import (
    Atom,
    Const,
    Container,
    Form,
    Tensor,
    Value,
    atoms,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.edits.to_datasets.calls import UNKNOWN_VALUE, Call, as_tensor
from migrate_tfdata.edits.to_datasets.choices import Choice


def batches(call: Call, name: str, inputs: list[ast.expr], choice: Choice | None) -> list[Part]:
    """`inputs` has one expression for each thread's tensors that differ from the others'."""
    tf = call.draft.tf
    streams = [_examples(call, node) for node in inputs]
    parts = choice.shared_examples(call, streams[0]) if choice else streams[0]
    if len(streams) > 1:
        listed = [part for stream in streams for part in (", ", *stream)][1:]
        parts = [f"{tf}.data.experimental.sample_from_datasets([", *listed, "])"]
    if call.literal("shapes") is not None:
        parts += [
            f".apply({tf}.contrib.data.assert_element_shape(tuple(map({tf}.TensorShape, ",
            call.node("shapes"),
            "))))",
        ]
    if "shuffle" in name:
        parts += [".shuffle(", call.node("capacity"), *_seed(call), ")"]
    pads = call.literal("dynamic_pad", False)
    if pads is UNKNOWN_VALUE:
        raise call.refusal("whether it pads is known only at run time")
    given = atoms(leaves(join(*(call.draft.values[node] for node in inputs))), Tensor)
    if (pads or call.literal("shapes") is not None) and any(tensor.form is Form.SPARSE for tensor in given):
        raise call.refusal("it pads or reshapes dense tensors beside sparse ones, which no dataset does")
    keeps_last = call.literal("allow_smaller_final_batch", False)
    dropping: list[Part] = [] if keeps_last else [", drop_remainder=True"]
    if keeps_last is UNKNOWN_VALUE:
        dropping = [", drop_remainder=not ", *call.operand("allow_smaller_final_batch")]
    return [*parts, ".padded_batch(" if pads else ".batch(", *call.count("batch_size"), *dropping, ")"]


def _seed(call: Call) -> list[Part]:
    if call.literal("seed") is None:
        return []
    sizes = [only(call.arguments[name].value, Const) for name in ("capacity", "min_after_dequeue")]
    capacity, least = (size.value if size else None for size in sizes)
    if isinstance(capacity, int) and isinstance(least, int) and capacity <= least + 1:
        raise call.refusal(
            "with a seed and no spare capacity its order is fixed, and no dataset has that order"
        )
    return [", seed=", call.node("seed")]


def _examples(call: Call, node: ast.expr) -> list[Part]:
    value, is_many = call.draft.values[node], call.literal("enqueue_many", False)
    if is_many is UNKNOWN_VALUE:
        raise call.refusal("whether it is given single examples is known only at run time")
    tensors = _as_element(call, node, value)
    if not sources_of(value):
        method = "from_tensor_slices" if is_many else "from_tensors"
        return [f"{call.draft.tf}.data.Dataset.{method}(", *tensors, ").repeat()"]
    if "keep_input" not in call.arguments:
        return [f"{STREAM}(", *tensors, ")", ".unbatch()" * bool(is_many)]
    if is_many:
        raise call.refusal("it both filters and takes many examples at once")
    kept = ")).filter(lambda keep, example: keep).map(lambda keep, example: example)"
    return [f"{STREAM}((", call.node("keep_input"), ", ", *tensors, kept]


def _as_element(call: Call, node: ast.expr, value: Value) -> list[Part]:
    """A list becomes a tuple, and a list of one tensor becomes that tensor, as the op returned it."""
    # A function that is called from several places has a container for each.
    shapes = {_shape_of(atom) for atom in value}
    kind, length = shapes.pop() if len(shapes) == 1 else ("", None)
    if not kind or (kind != "dict" and length is None and not isinstance(node, (ast.Name, ast.Attribute))):
        raise call.refusal("the tensors that it batches cannot be followed")
    if isinstance(node, (ast.List, ast.Tuple)):
        items = [
            as_tensor(call.draft, call.draft.values.get(one, ()), one, keeps_lists=False) for one in node.elts
        ]
        return (
            items[0] if length == 1 else ["(", *[part for item in items for part in (", ", *item)][1:], ")"]
        )
    if any(atoms(container.members(), Container) for container in atoms(value, Container)):
        raise call.refusal("it makes one tensor of each list among its tensors")
    if length == 1 and kind != "dict":
        return [node, "[0]"]
    return [node] if kind in ("dict", "tuple") else ["tuple(", node, ")"]


def _shape_of(atom: Atom) -> tuple[str, int | None]:
    items = exact_items((atom,))
    return atom.kind if isinstance(atom, Container) else "", None if items is None else len(items)
