"""A dataset made from a generator has no known length. The generator is never run to find one."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Site, Trace
from migrate_tfdata.analysis.values import Container, Dataset, Function, Opaque, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code
from migrate_tfdata.symbols.curated import names

_KEEPS_LENGTH_KNOWN = names(
    "batch cache enumerate from_generator map padded_batch prefetch repeat shuffle skip take"
)
_JUMPS = (ast.Break, ast.Continue, ast.Return, ast.Raise, ast.YieldFrom)


def generator_length(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    fixed: set[ast.AST] = set()
    for site, last in trace.length_questions:
        stages = last.upstream()
        source = next((stage for stage in stages if stage.op == "from_generator"), None)
        if source is None or any(stage.op in ("assert_cardinality", "unknown") for stage in stages):
            continue
        if not {site.frame.module, source.site.frame.module} <= drafts.keys() or _expects_no_answer(site):
            continue
        draft, node = drafts[source.site.frame.module], source.site.node
        count = _count(draft, source) if all(stage.op in _KEEPS_LENGTH_KNOWN for stage in stages) else None
        if count is None:
            message = (
                "a dataset from a generator has no known length; state it with "
                "`assert_cardinality`, or count as you go"
            )
            drafts[site.frame.module].report(site.node, Code.GENERATOR_LENGTH, message)
        elif node not in fixed and draft.fixes(node, Code.GENERATOR_LENGTH, "its length is asked for later"):
            fixed.add(node)
            stated = f".apply({draft.tf}.data.experimental.assert_cardinality({count}))"
            draft.wrappers.append(draft.text.edit(node, node, stated))


def _expects_no_answer(site: Site) -> bool:
    module = site.frame.module
    around = list(module.syntax.ancestors(site.node))
    if getattr(getattr(site.node, "func", None), "id", "") == "len":
        return any(isinstance(node, ast.Try) for node in around)
    is_tested = any(isinstance(node, ast.Compare) for node in around)
    return is_tested or module.dialect.builds_graphs or "UNKNOWN_CARDINALITY" in module.syntax.mentioned_names


def _count(draft: Draft, source: Dataset) -> str | None:
    """For a generator that only yields once for each item of something that has a length."""
    function = (
        only(source.arguments["generator"].value, Function) if "generator" in source.arguments else None
    )
    if (
        function is None
        or isinstance(function.node, ast.Lambda)
        or "args" in source.arguments
        or not function.frames
    ):
        return None
    body = function.node.body[ast.get_docstring(function.node) is not None :]
    if len(body) != 1 or not isinstance(loop := body[0], ast.For) or loop.orelse:
        return None
    nodes = list(ast.walk(loop))
    yields = [node for node in nodes if isinstance(node, ast.Yield)]
    is_once = len(yields) == 1 and any(
        getattr(statement, "value", None) is yields[0] for statement in loop.body
    )
    if not is_once or any(isinstance(node, _JUMPS) for node in nodes):
        return None
    items, frame = loop.iter, function.frames[0]
    if isinstance(items, ast.Call) and ast.unparse(items.func) == "enumerate" and items.args:
        items = items.args[0]
    is_range = isinstance(items, ast.Call) and ast.unparse(items.func) == "range"
    value = only(frame.values[items], Container) or only(frame.values[items], Opaque)
    is_sized = getattr(value, "kind", "") in ("dict", "list", "tuple") or getattr(
        value, "origin", ""
    ).startswith("numpy")
    if not (
        is_range
        or (is_sized and isinstance(items, ast.Name) and getattr(value, "changed_at", 0) < source.site.time)
    ):
        return None
    for name in (node for node in ast.walk(items) if isinstance(node, ast.Name)):
        owner = frame.scope.owner(name.id)
        is_reachable = (
            frame.module is source.site.frame.module and source.site.frame.scope.owner(name.id) is owner
        )
        if not is_reachable or (owner and (len(owner.bindings[name.id]) > 1 or name not in frame.reaching)):
            return None
    if frame.effects.intersection(ast.walk(items)):
        return None
    if is_range and isinstance(items, ast.Call) and len(items.args) == 1:
        return ast.unparse(items.args[0])
    return f"{draft.builtin('len')}({ast.unparse(items)})"
