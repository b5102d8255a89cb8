"""Give each Keras call the arguments that mean to tf-keras what the old ones meant."""

import ast
from collections.abc import Iterator

from compat_shims.provided import keras_calls
from compat_shims.provided.keras_calls import UNKNOWN, Argument, Change, Given, UntranslatableError
from compat_shims.provided.replaced import exact_helper
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Part
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.arguments import Item
from migrate_tfdata.rules.names.assignments import resolved
from migrate_tfdata.rules.names.keras.usage import KerasName, KerasUsage

_REASON = "tf-keras has other parameters or defaults"
_CLASSES_WITH_METHODS = ("Model", "layers.Layer", "preprocessing.image.ImageDataGenerator")


def translate_calls(usage: KerasUsage) -> Iterator[RefusalError]:
    on_shim = usage.draft.needs_shim
    for used in usage.names.values():
        change = keras_calls.changes(used.package, on_shim).get(used.name)
        if change is None or (exact_helper(f"keras.{used.name}") and change.defaults):
            continue
        if used.read.call:
            yield from _translate(usage, used.read.call, change)
        elif not _is_only_named(usage, used):
            yield from _hidden_arguments(usage, used.read.node, change)
    for name, change in keras_calls.changes(usage.package, on_shim).items():
        owner, _, method = name.rpartition(".")
        for call, receiver, _ in usage.model_calls(method) if owner in _CLASSES_WITH_METHODS else ():
            # Only a model is sure to take a keyword that its call does not have yet.
            if not change.defaults or (usage.is_model(receiver) and all(one.arg for one in call.keywords)):
                yield from _translate(usage, call, change)


def _is_only_named(usage: KerasUsage, used: KerasName) -> bool:
    """In a test of a type, or in an alias whose own calls are translated."""
    outer = usage.syntax.parents[used.read.node]
    if isinstance(outer, ast.Tuple):
        outer = usage.syntax.parents[outer]
    if isinstance(outer, ast.Assign) and isinstance(outer.targets[0], ast.Name):
        alias = outer.targets[0].id
        return any(other.read.root.id == alias and other.name == used.name for other in usage.names.values())
    is_test = isinstance(outer, ast.Call) and ast.unparse(outer.func) in ("isinstance", "issubclass")
    return is_test or isinstance(outer, ast.Compare)


def _hidden_arguments(usage: KerasUsage, node: ast.AST, change: Change) -> Iterator[RefusalError]:
    """The old defaults cannot be written out, but the shim has those of `tf.keras`."""
    defaults = keras_calls.old_defaults(change)
    if defaults:
        listed = ", ".join(f"{name}={value!r}" for name, value in defaults.items())
        reason = f"`{change.name}` had the defaults `{listed}`, and its arguments are out of sight here"
        if usage.draft.needs_shim:
            yield usage.refusal(node, f"{reason}; give these where it is called", Code.DATA_WOULD_DIFFER)
        else:
            yield usage.refusal(node, reason)


def _translate(usage: KerasUsage, call: ast.Call, change: Change) -> Iterator[RefusalError]:
    keywords = [keyword for keyword in call.keywords if keyword.arg]
    holders: list[ast.expr | ast.keyword] = [*call.args, *keywords]
    if any(isinstance(one, ast.Starred) for one in call.args):
        yield from _hidden_arguments(usage, call, change)
        return
    nodes = [*call.args, *(keyword.value for keyword in keywords)]
    old = [*(None for _ in call.args), *(keyword.arg for keyword in keywords)]
    try:
        new = keras_calls.translate(change, old, [_known_value(usage, node) for node in nodes])
    except UntranslatableError as error:
        yield usage.refusal(call, str(error), Code.REMOVED_NAME)
        return
    if new == [Argument(keyword, Given(index)) for index, keyword in enumerate(old)]:
        return
    defaults = keras_calls.old_defaults(change)
    if len(keywords) < len(call.keywords) and any(
        one.keyword in defaults and one.keyword not in old for one in new
    ):
        yield from _hidden_arguments(usage, call, change)
        return
    arguments = usage.arguments(call, _REASON)
    for holder in holders:
        del arguments.items[holder]
    for keyword, value in new:
        item = Item(keyword, _code(usage, value, nodes))
        first = value[0] if isinstance(value, tuple) else value
        if isinstance(first, Given):
            arguments.items[holders[first.index]] = item
        else:
            arguments.added.append(item)


def _known_value(usage: KerasUsage, node: ast.expr) -> object:
    value = resolved(usage.syntax, node)
    if isinstance(value, (ast.Tuple, ast.List)):
        return (UNKNOWN,) * len(value.elts)
    return value.value if isinstance(value, ast.Constant) else UNKNOWN


def _code(usage: KerasUsage, value: object, nodes: list[ast.expr]) -> tuple[Part, ...]:
    if isinstance(value, Given):
        return (nodes[value.index],)
    if isinstance(value, tuple):
        parts = [part for item in value for part in (", ", *_code(usage, item, nodes))]
        return ("(", *parts[1:], ")")
    return (usage.draft.literal(value) if isinstance(value, str) else repr(value),)
