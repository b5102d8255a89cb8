"""Turn a cell's rewritten Python back into what IPython runs."""

import ast
import re
from collections.abc import Sequence

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook import MAGIC, SHOW
from migrate_tfdata.files.notebook.lines import comments, indentation, offset, reindented
from migrate_tfdata.files.notebook.magics import Magic, quietly_parsed
from migrate_tfdata.files.notebook.mask import INDENT, REPEAT_HEADER, Cell, is_call_of
from migrate_tfdata.files.python_source import parse
from migrate_tfdata.findings import Code

_BLANK_EDGES = re.compile(r"\A(?:[ \t]*\n)+|(?:\n[ \t]*)+\Z")


def unmasked_cell(cell: Cell, body: str, magics: Sequence[Magic]) -> str:
    """The cell's new source, given the new Python that stands for it."""
    if cell.repeats:
        body = _without_repeat(cell, body)
    code = _BLANK_EDGES.sub("", _with_magics(cell, _without_shows(body), magics))
    if not code.strip():
        # IPython rejects a cell magic with nothing under it.
        return f"{cell.head}{cell.indent}pass{cell.tail}" if cell.cell_magics else ""
    head = cell.head if cell.head.endswith("\n") or not cell.head else cell.head + "\n"
    return head + reindented(code, add=cell.indent) + cell.tail


def _cannot_keep(cell: Cell, what: str) -> SourceError:
    return SourceError(Code.FILE_KEPT, f"in cell {cell.number}, {what}")


def _span(code: str, node: ast.expr | ast.stmt) -> slice:
    return slice(
        offset(code, node.lineno, node.col_offset), offset(code, node.end_lineno, node.end_col_offset)
    )


def _without_repeat(cell: Cell, body: str) -> str:
    before, _, inside = body.partition(REPEAT_HEADER)
    *definitions, loop = parse(body).body
    if not (inside and isinstance(loop, ast.For) and all(map(_only_defines, definitions))):
        raise _cannot_keep(cell, "the new code cannot all be repeated by %%timeit; use %%time there")
    return before + reindented(inside, remove=INDENT)


def _only_defines(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom)


def _without_shows(code: str) -> str:
    if SHOW not in code:
        return code
    tree = parse(code)
    last = tree.body[-1]
    while isinstance(last, ast.With) and _magic_call(last):
        last = last.body[-1]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and is_call_of(SHOW, node)]
    for call, span in sorted(((call, _span(code, call)) for call in calls), key=lambda pair: -pair[1].start):
        inner = code[span].removeprefix(SHOW)[1:-1]
        if not (isinstance(last, ast.Expr) and last.value is call):
            # IPython displays only the last statement by itself.
            inner = f"display({inner})"
        elif "\n" in inner and not _is_one_statement(inner):
            inner = f"({inner})"
        code = code[: span.start] + inner + code[span.stop :]
    return code


def _is_one_statement(code: str) -> bool:
    tree = quietly_parsed(code)
    return tree is not None and len(tree.body) == 1


def _magic_call(node: ast.AST) -> ast.Call | None:
    match node:
        case ast.With(items=[ast.withitem(call)]) | ast.For(iter=call):
            pass
        case ast.Expr(call) | ast.Assign(value=call) | ast.AnnAssign(value=ast.expr() as call):
            pass
        case _:
            return None
    return call if isinstance(call, ast.Call) and is_call_of(MAGIC, call) else None


def _with_magics(cell: Cell, code: str, magics: Sequence[Magic]) -> str:
    """From the bottom up, so that the positions of the others stay true."""
    masks = [(node, call) for node in ast.walk(parse(code)) if (call := _magic_call(node))]
    for node, call in sorted(masks, key=lambda pair: -pair[1].lineno):
        assert isinstance(node, ast.stmt)
        magic = magics[ast.literal_eval(call.args[0])]
        start, end = offset(code, node.lineno, 0), offset(code, node.end_lineno, None)
        indent = indentation(code[start:end])
        if isinstance(node, ast.With | ast.For):
            lines = _running(cell, magic, code, node)
        else:
            # A comment after a magic would become one of its arguments.
            span = _span(code, call)
            if code[span.stop : end].strip()[:1] not in ("", "#"):
                raise _cannot_keep(cell, f"`{magic.text}` would no longer be on a line of its own")
            target = code[start + len(indent) : span.start]
            lines = [*comments(code[span.stop : end]), target + _with_reads(cell, magic, call.args[1:])]
        code = code[:start] + "\n".join(line and indent + line for line in lines) + code[end:]
    return code


def _with_reads(cell: Cell, magic: Magic, arguments: Sequence[ast.expr]) -> str:
    text = magic.text
    for read, argument in reversed(list(zip(magic.reads, arguments, strict=True))):
        if (new := ast.unparse(argument)) != read.code:
            if not read.field or re.search(r"[{}:!]", new):
                what = f"`{read.code}` must become `{new}` in `{magic.text}`; assign it to a variable first"
                raise _cannot_keep(cell, what)
            text = text[: read.field.start] + new + text[read.field.stop :]
    return text


def _running(cell: Cell, magic: Magic, code: str, block: ast.With | ast.For) -> list[str]:
    """The lines for a magic such as `%time`, which has room for one line of code."""
    whole = code[offset(code, block.lineno, 0) : offset(code, block.end_lineno, None)]
    statements, lines = list(block.body), []
    while len(statements) > 1 and isinstance(statements[0], ast.FunctionDef):
        definition = ast.unparse(statements.pop(0))
        lines += [*definition.split("\n"), ""]
    written = code[_span(code, statements[0]).start : offset(code, block.end_lineno, None)]
    if "\n" in written.replace("\\\n", ""):
        written = _on_one_line(statements)
    if not written:
        name = magic.name
        what = f"the new code for `%{name}` needs several lines; move the statement to a `%%{name}` cell"
        raise _cannot_keep(cell, what)
    above = [comment for comment in comments(whole) if comment not in comments(written)]
    if isinstance(block, ast.For):
        return [*above, *lines, magic.target + magic.command + written]
    target = magic.target if written.startswith(magic.target) and len(statements) == 1 else ""
    return [*above, *lines, target + magic.command + written.removeprefix(target)]


def _on_one_line(statements: Sequence[ast.stmt]) -> str:
    """Empty where Python has no way to write them so."""
    lines = [ast.unparse(statement) for statement in statements]
    header, *body = "\n".join(lines).split("\n")
    line = "; ".join(lines) if len(statements) > 1 else f"{header} {'; '.join(map(str.strip, body))}".strip()
    tree = quietly_parsed(line)
    is_same = tree and "\n" not in line and list(map(ast.unparse, tree.body)) == lines
    return line if is_same else ""
