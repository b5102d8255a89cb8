"""TF1 compared and hashed tensors by identity. TF2 compares their values, and cannot hash them."""

import ast
from collections.abc import Callable, Iterator

from migrate_tfdata.analysis.hazards.hazard import Hazard
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import NONE, Container, Placeholder, Tensor, Value, atoms, join, leaves

ValueOf = Callable[[ast.AST], Value]
_SEARCHES = ("count", "index", "remove")
_TAKE_A_KEY = ("add", "discard", "get", "pop", "setdefault")
_TAKE_KEYS = ("Counter", "fromkeys", "frozenset", "set")


def relies_on_identity(node: ast.AST, value_of: ValueOf) -> tuple[str, str] | None:
    """The reason and the remedy, if this node does."""
    if any(_compares_tensors(*pair) for pair in _compared(node, value_of)):
        reason = "this compared a tensor by identity in TF1, and would compare its values in TF2"
        return reason, "write `tf.equal` or `is` to say which is meant"
    # A placeholder is the key of a feed, which goes with its run.
    keys = atoms(leaves(join(*_hashed(node, value_of))), Tensor)
    if any(not (isinstance(key.origin, Placeholder) or key.is_feature) for key in keys):
        return "a tensor cannot be a key in TF2", "use its `.ref()`, or a list of pairs"
    return None


def tensors_as_cache_keys(trace: Trace) -> Iterator[Hazard]:
    for frame in trace.frames:
        is_cached = frame.function and frame.function.decorators & {"cache", "lru_cache"}
        if is_cached and any(atoms(leaves(one.value), Tensor) for one in frame.arguments.values()):
            reason = "this function's cache has tensors as keys, which they cannot be in TF2"
            yield Hazard(frame, frame.scope.node, reason, "remove the cache")


def _compares_tensors(left: Value, right: Value) -> bool:
    """Containers compare their members. None equals no tensor in either version."""
    are_containers = bool(atoms(left, Container) and atoms(right, Container))
    sides = leaves(join(left, right)) if are_containers else join(left, right)
    return NONE not in (left, right) and any(not tensor.is_feature for tensor in atoms(sides, Tensor))


def _members(value: Value) -> Value:
    """What a loop over it gives."""
    containers = atoms(value, Container)
    return join(
        *(join(one.keys, tuple(one.items)) if one.kind == "dict" else one.members() for one in containers)
    )


def _compared(node: ast.AST, value_of: ValueOf) -> Iterator[tuple[Value, Value]]:
    if isinstance(node, ast.Compare):
        sides = [value_of(side) for side in (node.left, *node.comparators)]
        for operator, left, right in zip(node.ops, sides, sides[1:], strict=False):
            if isinstance(operator, (ast.Eq, ast.NotEq)):
                yield left, right
            elif isinstance(operator, (ast.In, ast.NotIn)):
                yield left, _members(right)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _SEARCHES:
        yield from ((value_of(wanted), _members(value_of(node.func.value))) for wanted in node.args[:1])


def _hashed(node: ast.AST, value_of: ValueOf) -> Iterator[Value]:
    match node:
        case ast.Dict(keys=keys):
            yield from (value_of(key) for key in keys if key)
        case ast.Set(elts=keys):
            yield from map(value_of, keys)
        case ast.DictComp(key=key) | ast.SetComp(elt=key) | ast.Call(func=ast.Name(id="hash"), args=[key]):
            yield value_of(key)
        case ast.Subscript(value=owner, slice=key) if _is_mapping(value_of(owner)):
            yield value_of(key)
        case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[key, *_]) if method in _TAKE_A_KEY:
            if _is_mapping(value_of(owner)):
                yield value_of(key)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[items, *_]):
            if name in _TAKE_KEYS:
                yield _members(value_of(items))
            elif name in ("OrderedDict", "dict"):
                yield from (one.keys for one in atoms(value_of(node), Container))


def _is_mapping(value: Value) -> bool:
    return any(container.kind in ("dict", "set") for container in atoms(value, Container))
