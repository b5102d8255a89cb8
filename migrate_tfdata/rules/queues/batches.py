"""`tf.train.batch` and its relatives. Their batches cross epochs, and a short last one is dropped."""

import ast

from migrate_tfdata.analysis.values import Const, Container, Form, Tensor, atoms, join, leaves, only
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.edits.vocabulary import unused_name
from migrate_tfdata.rules.queues.calls import UNKNOWN_VALUE, Call, as_tensor, separated, tuple_of


def batches(call: Call, name: str, examples: dict[ast.expr, str | None]) -> list[Part]:
    tf = call.draft.tf
    streams = [_examples(call, node, dataset) for node, dataset in examples.items()]
    parts = streams[0]
    if len(streams) > 1:
        parts = [f"{tf}.data.experimental.sample_from_datasets([", *separated(streams), "])"]
    if call.literal("shapes") is not None:
        parts += _with_shapes(call, list(examples))
    if "shuffle" in name:
        parts += [".shuffle(", call.node("capacity"), *_seed(call), ")"]
    method = _batching_method(call, list(examples))
    return [*parts, f".{method}(", *call.count("batch_size"), *_drop_remainder(call), ")"]


def _with_shapes(call: Call, examples: list[ast.expr]) -> list[Part]:
    """A queue took a flat list of shapes, where a dataset needs the structure of its elements."""
    tf, check = call.draft.tf, call.draft.helper("assert_element_shape")
    as_tuple, mapped = call.draft.builtin("tuple"), call.draft.builtin("map")
    shapes: list[Part] = [f"{as_tuple}({mapped}({tf}.TensorShape, ", call.node("shapes"), "))"]
    if all(isinstance(node, (ast.List, ast.Tuple)) and len(node.elts) > 1 for node in examples):
        return [f".apply({check}(", *shapes, "))"]
    name = unused_name(["data"], call.site.frame.scope.names() | call.draft.all_names)
    packing = f"{tf}.nest.pack_sequence_as({name}.element_spec, "
    return [f".apply(lambda {name}: {check}({packing}", *shapes, f"))({name}))"]


def _batching_method(call: Call, examples: list[ast.expr]) -> str:
    pads = call.literal("dynamic_pad", False)
    if pads is UNKNOWN_VALUE:
        raise call.refusal("whether it pads is known only at run time")
    given = atoms(leaves(join(*(call.draft.values[node] for node in examples))), Tensor)
    if (pads or call.literal("shapes") is not None) and any(tensor.form is Form.SPARSE for tensor in given):
        raise call.refusal("it pads or reshapes dense tensors beside sparse ones, which no dataset does")
    return "padded_batch" if pads else "batch"


def _drop_remainder(call: Call) -> list[Part]:
    keeps_last = call.literal("allow_smaller_final_batch", False)
    if keeps_last is UNKNOWN_VALUE:
        return [", drop_remainder=not ", *call.operand("allow_smaller_final_batch")]
    return [] if keeps_last else [", drop_remainder=True"]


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


def _examples(call: Call, node: ast.expr, dataset: str | None) -> list[Part]:
    is_many = call.literal("enqueue_many", False)
    if is_many is UNKNOWN_VALUE:
        raise call.refusal("whether it is given single examples is known only at run time")
    if dataset is None:
        method = "from_tensor_slices" if is_many else "from_tensors"
        return [f"{call.draft.tf}.data.Dataset.{method}(", *_constants(call, node), ").repeat()"]
    if "keep_input" not in call.arguments:
        return [f"{dataset}.unbatch()" if is_many else dataset]
    if is_many:
        raise call.refusal("it both filters and takes many examples at once")
    is_spread = isinstance(node, (ast.List, ast.Tuple)) and len(node.elts) > 1
    parameters = "keep, *example" if is_spread else "keep, example"
    return [f"{dataset}.filter(lambda {parameters}: keep).map(lambda {parameters}: example)"]


def _constants(call: Call, node: ast.expr) -> list[Part]:
    """A list becomes a tuple, and a list of one tensor becomes that tensor, as the op returned it."""
    if isinstance(node, (ast.List, ast.Tuple)):
        items = [as_tensor(call.draft, call.draft.values.get(one, ()), one) for one in node.elts]
        return items[0] if len(items) == 1 else tuple_of(items)
    mapping = only(call.draft.values[node], Container)
    if mapping is None or mapping.kind != "dict":
        raise call.refusal("the constants that it batches are not written out")
    return [node]
