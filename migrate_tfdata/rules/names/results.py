"""Ops whose results changed, also in `tf.compat.v1`. `scripts/compare_results.py` finds them."""

import ast
import math
import struct
from collections.abc import Iterator

from compat_shims.provided.replaced import REPLACED, exact_helper
from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.tensorflow.tensors import common_type
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Edit
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.assignments import resolved
from migrate_tfdata.rules.names.reference import Reference, rule
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import api_name, canonical

_NUMBER_READERS = {"io.decode_csv": "decode_csv", "strings.to_number": "string_to_number"}
_DECODERS = curated.names("decode_bmp decode_gif decode_image decode_jpeg decode_png")
_SKIPS_BAD_TEXT = curated.names("InvalidArgumentError OpError ignore_errors")


@rule(" ".join(name for name in REPLACED if name.startswith("image.non_max") and exact_helper(name)))
def use_helper(reference: Reference) -> list[Edit]:
    helper = exact_helper(reference.name)
    assert helper
    return reference.spelled(reference.draft.member(*helper))


@rule("image.central_crop")
def central_crop(reference: Reference) -> list[Edit]:
    """TF2 rounds the fraction to float32, which moves the edge of many pictures by a pixel."""
    if reference.has_unknown_arguments or "central_fraction" not in reference.given:
        return use_helper(reference)
    fraction = reference.given["central_fraction"]
    value = resolved(reference.draft.syntax, fraction)
    is_exact = (
        isinstance(value, ast.Constant) and isinstance(value.value, (float, int)) and _is_float32(value.value)
    )
    if is_exact or ast.unparse(fraction).endswith("float64)"):
        return reference.renamed(reference.name)
    wrapped = (f"{reference.spell('constant')}(", fraction, f", {reference.spell('float64')})")
    reference.draft.wrappers.append(reference.draft.text.edit(fraction, *wrapped))
    reference.draft.explain(fraction, Code.TF2_NAME, "TF2 would round this fraction, and crop another size")
    return reference.renamed(reference.name)


def _is_float32(number: float) -> bool:
    return bool(struct.unpack("f", struct.pack("f", number))[0] == number)


@rule("constant")
def constant(reference: Reference) -> list[Edit]:
    """In a graph, a list that is too short for `shape` goes on with its last item."""
    if reference.has_unknown_arguments:
        return reference.renamed("constant")
    match [
        resolved(reference.draft.syntax, reference.given[key])
        for key in ("value", "shape")
        if key in reference.given
    ]:
        case [ast.List(elts=items), ast.List(elts=sizes) | ast.Tuple(elts=sizes)] if len(items) != 1:
            values = (resolved(reference.draft.syntax, size) for size in sizes)
            known = [
                one.value for one in values if isinstance(one, ast.Constant) and isinstance(one.value, int)
            ]
            is_flat = all(
                isinstance(resolved(reference.draft.syntax, item), (ast.Constant, ast.UnaryOp))
                for item in items
            )
            if is_flat and len(items) < math.prod(known):
                raise reference.refusal("only a graph fills `shape` with the last of too few values")
    edits = reference.mapped_to("constant")
    return reference.kept() if edits is None else edits


@rule("image.resize image.resize_images image.resize_image_with_pad")
def resize(reference: Reference) -> list[Edit]:
    """A picture that is known to have the size keeps its type, and an eager picture's size is known."""
    if not reference.has_unknown_arguments and _was_converted(reference) and _runs_eagerly(reference):
        image, draft = next(iter(reference.given.values())), reference.draft
        if common_type(draft.values.get(image, ()))[0] != "float32":
            draft.wrappers.append(
                draft.text.edit(
                    image, f"{reference.spell('cast')}(", image, f", {reference.spell('float32')})"
                )
            )
    return reference.kept()


def _was_converted(reference: Reference) -> bool:
    """Whether the graph could not know that the sizes were the same."""
    method = reference.given.get("method")
    if method is not None and not ast.unparse(method).endswith(
        ("AREA", "BICUBIC", "BILINEAR", "0", "2", "3")
    ):
        return False
    mentioned = reference.draft.syntax.mentioned_names
    is_unsized = bool(mentioned & _DECODERS) and not mentioned & {"ensure_shape", "reshape", "set_shape"}
    return is_unsized or reference.name.endswith("pad") or reference.constant("preserve_aspect_ratio") is True


def _runs_eagerly(reference: Reference) -> bool:
    stages = {stage.site.node for stage in reference.trace.datasets}
    if stages.intersection(reference.draft.syntax.ancestors(reference.call)):
        return False
    frames = (frame for frame in reference.trace.frames if reference.call in frame.values)
    return any(all(caller.call not in stages for caller in frame.callers()) for frame in frames)


def keep_results(draft: Draft) -> Iterator[RefusalError]:
    """For ops that differ only on some input."""
    module = draft.module
    wanted = _NUMBER_READERS.keys() | curated.CHANGED_FOR_TYPES.keys()
    if not any(canonical(api.name) in wanted for api, _ in module.tensorflow_uses):
        return
    for _, read, dotted in imported_reads(draft.syntax.scopes):
        api = api_name(module.modules.outside_name(module, dotted) or "")
        if api is None or not (api.version == 1 or (api.version is None and module.dialect is Dialect.TF1)):
            continue
        name = canonical(api.name)
        if (
            name in _NUMBER_READERS
            and draft.converts(read.node)
            and mentions_in_callers(module, _SKIPS_BAD_TEXT)
        ):
            helper = draft.member("compat_shims.data.numbers", _NUMBER_READERS[name])
            draft.wrappers.append(draft.text.edit(read.node, helper))
            draft.explain(
                read.node, Code.TF2_NAME, "this program skips bad numbers, and TF2 refuses other ones"
            )
        elif name in curated.CHANGED_FOR_TYPES and read.call and read.call.args:
            types, remedy = curated.CHANGED_FOR_TYPES[name]
            dtype = common_type(draft.values.get(read.call.args[0], ()))[0] or ""
            if dtype.startswith(types):
                reason = f"`tf.{api.name}` no longer does for {dtype} what it did; {remedy}"
                yield RefusalError(module, read.node, reason, Code.DATA_WOULD_DIFFER)


def mentions_in_callers(module: Module, words: frozenset[str]) -> bool:
    """In the module itself, or in one that imports it."""
    users = reachable([module], lambda one: module.modules.importers[one])
    return any(words & routine.mentions for user in users for routine in user.summary.routines)
