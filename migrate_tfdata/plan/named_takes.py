"""A program may spell out the name of a take's tensor, as in `"IteratorGetNext:0"`, to feed or fetch it."""

import ast
import re
from collections.abc import Iterator

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import Const, DataIterator, Dequeue, Pull, atoms
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.plan.flows import Flow
from migrate_tfdata.plan.graphs import Cause

# The last part of a name, without the number that makes it unique. The name of an op has no index.
_TENSOR_NAME = re.compile(r"""["'/](?:([\w.-]+?)(?:_\d+)?:\d+|(IteratorGetNext)(?:_\d+)?)["']""")


class NamedTakes:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._lines: dict[Module, dict[str, int]] = {}

    def causes(self, flow: Flow) -> Iterator[Cause]:
        """The tensors that stand in for a take have other names."""
        modules = dict.fromkeys(member for module in flow.modules for member in module.in_one_process)
        spelled = [(module, lines) for module in modules if (lines := self._names_in(module))]
        for name in self._op_names(flow) if spelled else ():
            for module, lines in spelled:
                if line := lines.get(name):
                    reason = f"this looks up a tensor of the op `{name}` by its name"
                    yield Cause(
                        module, line, 1, reason, "use the tensor itself, or name a `tf.identity` of it"
                    )

    def _op_names(self, flow: Flow) -> Iterator[str]:
        if iterators := atoms(flow.origins, DataIterator):
            yield "IteratorGetNext"
            for frame in self._facts.trace.frames:
                for _, pull in frame.made(Pull):
                    if pull.iterator in iterators:
                        yield from _given_names(pull.site)
        for dequeue in atoms(flow.origins, Dequeue):
            yield from _given_names(dequeue.site) or [dequeue.name.rpartition(".")[2]]

    def _names_in(self, module: Module) -> dict[str, int]:
        if module not in self._lines:
            text = module.modules.read(module.path).text
            found = _TENSOR_NAME.finditer(text) if re.search(r":\d+['\"]|IteratorGetNext", text) else ()
            self._lines[module] = {one[1] or one[2]: text.count("\n", 0, one.start()) + 1 for one in found}
        return self._lines[module]


def _given_names(site: Site) -> list[str]:
    if not isinstance(call := site.node, ast.Call):
        return []
    is_get_next = isinstance(call.func, ast.Attribute) and call.func.attr == "get_next"
    given = [one.value for one in call.keywords if one.arg == "name"] or (call.args if is_get_next else [])
    constants = (atom for node in given for atom in atoms(site.frame.values.get(node, ()), Const))
    return [one.value for one in constants if isinstance(one.value, str)]
