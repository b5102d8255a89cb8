"""A run computed only the tensors that it needed, so an op that fails on some elements could go unnoticed."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.early_errors import can_fail
from migrate_tfdata.analysis.trace import Definition, Frame, Run
from migrate_tfdata.analysis.values import Container, DataIterator, Pull, Tensor, atoms, sources_of

Place = tuple[Frame, ast.AST]


def op_that_may_go_unrun(
    frame: Frame, results: list[ast.expr], iterator: DataIterator, runs: list[Run]
) -> Place | None:
    """An op that can fail, and that only some of these results need, if a run may need only the others."""
    parts = [part for result in results for part in _parts_of(frame, result)]
    has_whole_batches = all("drop_remainder" in last.arguments for last in iterator.datasets)
    risks = [
        [(home, op) for home, op in _code_behind(frame, part) if _may_fail(home, op, has_whole_batches)]
        for part in parts
    ]
    optional = (place for places in risks for place in places if not all(place in other for other in risks))
    first = next(optional, None)
    return None if first is None or all(_needs_all_parts(run, iterator) for run in runs) else first


def _parts_of(frame: Frame, result: ast.expr) -> list[ast.expr]:
    definitions = frame.reaching.get(result, ())
    if len(definitions) == 1 and definitions[0].site.frame is frame:
        statement = frame.module.syntax.parents[definitions[0].site.node]
        result = statement.value if isinstance(statement, ast.Assign) else result
    match result:
        case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Dict(values=parts):
            return parts
        case ast.Call(args=arguments, keywords=keywords) if atoms(frame.values.get(result, ()), Container):
            return (
                [*arguments, *(keyword.value for keyword in keywords)]
                if not frame.callees.get(result)
                else [result]
            )
    return [result]


def _code_behind(frame: Frame, code: ast.AST) -> Iterator[Place]:
    """The nodes of an expression, of the assignments that it reads and of the functions that it calls."""
    pending: list[Place] = [(frame, code)]
    for home, part in pending:
        for node in ast.walk(part):
            yield home, node
            yield from (
                (inner, op)
                for callee in home.callees.get(node, ())
                for inner in callee.below()
                for op in inner.ops
            )
            for found in home.reaching.get(node, ()):
                place = (found.site.frame, _assigned_to(found))
                if (
                    sources_of(found.value)
                    and not isinstance(found.site.node, ast.arg)
                    and place not in pending
                ):
                    pending.append(place)


def _assigned_to(definition: Definition) -> ast.AST:
    """The code that gives it its value. In `a, b = x, y`, each target has its own."""
    target = definition.site.node
    statement = definition.site.frame.module.syntax.statement_of(target)
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            pairs = zip(targets, values, strict=True) if len(targets) == len(values) else ()
            return next((value for one, value in pairs if one is target), statement.value)
        case ast.Assign(value=value):
            return value
    return statement


def _may_fail(frame: Frame, op: ast.AST, has_whole_batches: bool) -> bool:
    if not sources_of(frame.values.get(op, ())):
        return False
    if can_fail(frame, op):
        return not (
            has_whole_batches and isinstance(op, ast.Call) and ast.unparse(op.func).endswith("reshape")
        )
    # A short last batch does not fit a constant that was made for a whole one.
    operands = (
        op.args if isinstance(op, ast.Call) else [op.left, op.right] if isinstance(op, ast.BinOp) else []
    )
    tensors = (tensor for operand in operands for tensor in atoms(frame.values.get(operand, ()), Tensor))
    return not has_whole_batches and any(tensor.rank and not tensor.sources for tensor in tensors)


def _needs_all_parts(run: Run, iterator: DataIterator) -> bool:
    """Whether it needs all the iterator's tensors that reach its function together."""
    needed: set[Definition] = set()
    pending: list[Place] = [(run.site.frame, run.fetches.node or run.site.node)]
    for home, code in pending:
        for node in ast.walk(code):
            if node not in home.reaching and _picks_a_part(home, node):
                return False
            for found in home.reaching.get(node, ()):
                if found not in needed and _comes_from(found, iterator):
                    needed.add(found)
                    statement = found.site.frame.module.syntax.statement_of(found.site.node)
                    if isinstance(statement, ast.Assign):
                        pending.append((found.site.frame, _assigned_to(found)))
    return all(
        other in needed for found in needed for other in _bound_with(found) if _comes_from(other, iterator)
    )


def _picks_a_part(frame: Frame, node: ast.AST) -> bool:
    whole = frame.values.get(node.value, ()) if isinstance(node, (ast.Subscript, ast.Attribute)) else ()
    return bool(atoms(whole, Container) and sources_of(whole))


def _comes_from(definition: Definition, iterator: DataIterator) -> bool:
    return any(pull.iterator is iterator for pull in atoms(sources_of(definition.value), Pull))


def _bound_with(definition: Definition) -> list[Definition]:
    """The other targets of its assignment, or the other parameters of its function."""
    frame, node = definition.site[:2]
    holder = frame.module.syntax.parents[node]
    parts = ast.iter_child_nodes(holder) if isinstance(holder, (ast.Tuple, ast.List, ast.arguments)) else ()
    return [frame.definitions[part] for part in parts if part in frame.definitions]
