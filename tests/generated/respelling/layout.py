"""Changes to the text that leave the syntax tree as it is. They expect text from `ast.unparse`."""

import ast
import re
from itertools import pairwise
from random import Random

from respelling.trees import blocks

SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break)


def split_lines(text: str, random: Random) -> str:
    """Start the arguments of some calls on lines of their own."""
    nodes = list(ast.walk(ast.parse(text)))
    formatted = {node.lineno for node in nodes if isinstance(node, ast.JoinedStr)}
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.lineno not in formatted]
    arguments = [
        argument for call in calls if random.random() < 0.5 for argument in call.args + call.keywords
    ]
    # A generator that is a call's only argument starts at the call's own bracket.
    starts = {(node.lineno, node.col_offset) for node in arguments if not isinstance(node, ast.GeneratorExp)}
    lines = text.encode().split(b"\n")
    for number, column in sorted(starts, reverse=True):
        line = lines[number - 1]
        margin = b" " * (len(line) - len(line.lstrip()) + 4)
        lines[number - 1] = line[:column].rstrip() + b"\n" + margin + line[column:]
    return b"\n".join(lines).decode()


def join_lines(text: str, random: Random) -> str:
    """Put some statements on the line before, after a semicolon."""
    joined = [
        second.lineno
        for body in blocks(ast.parse(text))
        for first, second in pairwise(body)
        if isinstance(first, SIMPLE) and isinstance(second, SIMPLE) and random.random() < 0.5
    ]
    lines = text.split("\n")
    for number in sorted(joined, reverse=True):
        moved = lines.pop(number - 1)
        lines[number - 2] += f"; {moved.lstrip()}"
    return "\n".join(lines)


def indent_with_tabs(text: str, random: Random) -> str:
    return re.sub(r"(?m)^(    )+", lambda margin: "\t" * (len(margin[0]) // 4), text)
