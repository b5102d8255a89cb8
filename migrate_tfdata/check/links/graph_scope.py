"""Code that builds ops on a graph's tensors is in graph scope, and no eager tensor goes into graph code."""

import ast
from collections.abc import Iterator
from pathlib import Path

from migrate_tfdata.check.flaw import BrokenLink
from migrate_tfdata.check.scopes import FUNCTIONS, Reference, last_name
from migrate_tfdata.check.steps import Step, steps_of
from migrate_tfdata.check.version import Version, tensorflow_name

_NEED_A_GRAPH = tuple(
    """data.make_initializable_iterator get_variable layers. placeholder sparse_placeholder train.batch
    train.shuffle_batch train.slice_input_producer train.string_input_producer""".split()  # noqa: SIM905
)
_COMMON_OPS = frozenset(
    """Variable add cast concat constant convert_to_tensor expand_dims get_variable matmul multiply one_hot
    ones placeholder reshape square squeeze stack transpose zeros""".split()  # noqa: SIM905
)
_BRIDGES = ("Feeder(", "compat_shims.Feeder(", "graph_iterator(")
_GRAPH_MANAGERS = ("Model", "Session", "as_default", "cached_session", "graph", "session", "test_session")
_GRAPH_SWITCHES = ("disable_eager_execution", "disable_v2_behavior", "enable_eager_execution")


def ops_in_the_wrong_scope(new: Version, path: Path) -> Iterator[BrokenLink]:
    is_on_shim = new.is_on_shim(path)
    has_eager_code = "eager(" in new.texts[path] if is_on_shim else _meets_graph_code(new, path)
    if has_eager_code and not any(switch in new.texts[path] for switch in _GRAPH_SWITCHES):
        yield from _Module(new, path, is_on_shim).flaws()


def _meets_graph_code(new: Version, path: Path) -> bool:
    targets = [target for reference, *_ in new.outline(path).uses for target in new.targets(path, reference)]
    names = [name for target in targets if not target.file and (name := tensorflow_name(target.name))]
    homes = {target.file for target in targets if target.file and target.file != path}
    return any(name.startswith(_NEED_A_GRAPH) for name in names) or bool(
        names and any(map(new.is_on_shim, homes))
    )


def _is_eager(step: Step, default: bool) -> bool:
    for outer in step.ancestors():
        node = outer.node
        managers = [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
        managers += node.decorator_list if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else []
        names = {last_name(one.func if isinstance(one, ast.Call) else one) for one in managers}
        if "eager" in names or not names.isdisjoint((*_GRAPH_MANAGERS, "function")):
            return "eager" in names
    return default


def _builds_tensor(name: str | None) -> bool:
    """The commonest ops stand for all: a wrong scope shows at one of them too."""
    first = (name or "").partition(".")[0]
    return first in ("image", "layers", "math", "nn") or first.startswith("reduce_") or first in _COMMON_OPS


class _Module:
    def __init__(self, version: Version, path: Path, is_on_shim: bool) -> None:
        self.version, self.path, self.is_on_shim = version, path, is_on_shim
        self.scopes, self.outside = version.scopes(path), version.outside_names(path)
        self.references = {read.node: self.scopes.reference(read) for read in self.scopes.reads if read.call}
        self.is_eager: dict[tuple[str, str], bool] = {}
        """For each routine's variables that hold a tensor just now: whether it is an eager one."""

    def flaws(self) -> Iterator[BrokenLink]:
        for step in steps_of(self.path, self.scopes.tree):
            # A function of an eager module is in the scope of whoever calls it.
            is_eager = _is_eager(step, default=not self.is_on_shim)
            for call in step.calls:
                if message := self._objection(step, call, is_eager):
                    yield BrokenLink(self.path, call.lineno, message)
            made = (
                self._made_eagerly(step, step.node.value, is_eager)
                if isinstance(step.node, ast.Assign)
                else None
            )
            for target in step.targets:
                self.is_eager.pop((step.routine, ast.unparse(target)), None)
                if made is not None and (len(step.targets) == 1 or not self._graph_function(step.header[-1])):
                    self.is_eager[step.routine, ast.unparse(target)] = made

    def _objection(self, step: Step, call: ast.Call, is_eager: bool) -> str | None:
        name = tensorflow_name(self.outside.get(call.func, ""))
        if name and is_eager and name.startswith(_NEED_A_GRAPH):
            return f"`tf.{name}` needs a graph, and would be called in eager mode"
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        given = {self._made_eagerly(step, argument, is_eager) for argument in arguments}
        is_op = _builds_tensor(name) or (name or "").startswith("data.Dataset.from_tensor")
        if is_op and is_eager and False in given:
            return f"`tf.{name}` would be given a graph's tensor in eager mode"
        if True in given and (self._graph_function(call) or (is_op and not is_eager)):
            return f"`{last_name(call.func)}` builds ops in a graph, and would be given an eager tensor"
        return None

    def _made_eagerly(self, step: Step, node: ast.AST, is_eager: bool) -> bool | None:
        """None unless the expression is plainly a tensor."""
        if isinstance(node, (ast.Name, ast.Attribute)):
            if any(isinstance(inner, (ast.Lambda, ast.comprehension)) for inner in step.nodes):
                return None  # It may be a variable of that expression.
            return self.is_eager.get((step.routine, ast.unparse(node)))
        if not isinstance(node, ast.Call):
            return None
        if _builds_tensor(tensorflow_name(self.outside.get(node.func, ""))):
            return is_eager
        is_bridge = isinstance(node.func, ast.Attribute) and ast.unparse(node.func).startswith(_BRIDGES)
        gives_inputs = (is_bridge and last_name(node.func) in ("get_next", "inputs")) or self.outside.get(
            node.func
        ) == "compat_shims.inputs"
        return False if gives_inputs or self._graph_function(node) else None

    def _graph_function(self, call: ast.AST) -> bool:
        """Whether this calls a function of another module that returns an op of the shim's graph."""
        reference: Reference | None = self.references.get(call.func) if isinstance(call, ast.Call) else None
        for name, file in self.version.targets(self.path, reference) if reference else ():
            if file and file != self.path and self.version.is_on_shim(file):
                return _returns_an_op(self.version, file, name)
        return False


def _returns_an_op(version: Version, path: Path, name: str) -> bool:
    outside, ops = version.outside_names(path), set[str]()

    def is_op(node: ast.AST | None) -> bool:
        if isinstance(node, ast.BinOp):
            return is_op(node.left) or is_op(node.right)
        if isinstance(node, ast.Call):
            return _builds_tensor(tensorflow_name(outside.get(node.func, "")))
        return isinstance(node, ast.Name) and node.id in ops

    for step in steps_of(path, version.tree(path)):
        if (
            step.routine == name
            and step.function
            and step.function.name == name
            and not _is_eager(step, False)
        ):
            if isinstance(step.node, ast.Return) and is_op(step.node.value):
                return True
            names = set(map(last_name, step.targets))
            ops = ops | names if isinstance(step.node, ast.Assign) and is_op(step.node.value) else ops - names
    return False
