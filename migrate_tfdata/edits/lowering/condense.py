"""Shorten a slice's statements, by putting a value in the place of a name that is used once."""

import ast

from migrate_tfdata.edits.spans import Text, enclosed, items_of, parses


def condensed(lines: list[str], result: str) -> tuple[list[str], str]:
    """Remove plain renamings: `a = pull` and then `b, c = a` become `b, c = pull`."""
    lines = list(lines)
    for index in reversed(range(len(lines) - 1)):
        first, second = assignment(lines[index]), assignment(lines[index + 1])
        if first and second and second[1] == first[0] and first[0].isidentifier():
            later = [*lines[index + 2 :], result]
            if first[0] in _names(second[0]) or not any(first[0] in _names(code) for code in later):
                lines[index : index + 2] = [f"{second[0]} = {first[1]}"]
    return lines, result


def as_one_expression(lines: list[str], result: str) -> str | None:
    """None unless each statement binds a name that the rest uses exactly once."""
    for line in reversed(lines):
        parts = assignment(line)
        if parts is None:
            return None
        target = ast.parse(parts[0], mode="eval").body
        names = target.elts if isinstance(target, (ast.Tuple, ast.List)) else [target]
        if not all(isinstance(name, ast.Name) for name in names):
            return None
        bound = [ast.unparse(name) for name in names]
        text = Text(f"({result}\n)")
        tree = ast.parse(text.text)
        uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in bound]
        if len(uses) != 1 or any(
            isinstance(node, (ast.Lambda, ast.comprehension)) for node in ast.walk(tree)
        ):
            return None
        value = enclosed(parts[1]) + ("" if names == [target] else f"[{bound.index(uses[0].id)}]")
        if names == [target] and _is_item(tree, uses[0]) and parses(parts[1]) and not items_of(parts[1]):
            value = parts[1]
        result = text.render([text.edit(uses[0], value)])[1:-2]
    return result


def _is_item(tree: ast.AST, node: ast.AST) -> bool:
    """Whether commas alone set it off, so that it needs no parentheses."""
    listed = (getattr(parent, name, ()) for parent in ast.walk(tree) for name in ("elts", "args"))
    return any(isinstance(items, list) and node in items for items in listed)


def assignment(code: str) -> tuple[str, str] | None:
    """The two sides of a plain assignment. Its comments stay where the statement was."""
    (statement,) = ast.parse(code).body
    if not (isinstance(statement, ast.Assign) and len(statement.targets) == 1):
        return None
    text = Text(code)
    return text[statement.targets[0]], text[text.with_parentheses(statement.value)]


def _names(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
