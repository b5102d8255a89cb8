"""Edits to stretches of text. An edit can embed other stretches, with the edits that they hold."""

import ast
import re
from bisect import bisect_left
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import end_position, position


class Span(NamedTuple):
    start: int
    end: int


Place = Span | ast.AST
Part = str | Span | ast.AST
_GAP = r"(?:\s|\\\n|#[^\n]*\n)*"
_CLOSING = re.compile(_GAP + r"\)")
# In `return(a, b)`, a name in the place of the tuple needs a space before it.
_FOLLOWS_A_KEYWORD = re.compile(r"(?:(?<=\breturn)|(?<=\byield)|(?<=\belse)|(?<=\bin))[^\w\s:]")
_COMMA = re.compile(_GAP + ",")


class Edit(NamedTuple):
    span: Span
    parts: tuple[Part, ...]


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.lines])]

    def offset(self, line: int, byte: int) -> int:
        """`ast` counts columns in UTF-8 bytes."""
        text = self.lines[line - 1]
        return self._line_starts[line - 1] + (byte if text.isascii() else len(text.encode()[:byte].decode()))

    def span(self, place: Place) -> Span:
        if isinstance(place, Span):
            return place
        return Span(self.offset(*position(place)), self.offset(*end_position(place)))

    def line_span(self, first: int, last: int) -> Span:
        return Span(self._line_starts[first - 1], min(self._line_starts[last], len(self.text)))

    def starts_its_line(self, node: ast.stmt) -> bool:
        return not self.text[self.offset(node.lineno, 0) : self.span(node).start].strip()

    def __getitem__(self, place: Place) -> str:
        return self.text[slice(*self.span(place))]

    def edit(self, place: Place, *parts: Part) -> Edit:
        return Edit(self.span(place), parts)

    def with_parentheses(self, place: Place, after: int = -1) -> Span:
        """A node's span leaves out the parentheses round it. Those up to offset `after` are not its own."""
        start, end = self.span(place)
        while closing := _CLOSING.match(self.text, end):
            opening = start - 1
            while opening > 0 and self.text[opening].isspace():
                opening -= 1
            if opening <= after or self.text[opening] != "(":
                break
            start, end = opening, closing.end()
        return Span(start, end)

    def arguments(self, call: ast.Call) -> dict[ast.AST, Span]:
        """The arguments and keywords of a call, in the order written."""
        opening = self.text.index("(", self.with_parentheses(call.func, self.span(call).start - 1).end)
        nodes: list[ast.AST] = [*call.args, *call.keywords]
        return {node: self.with_parentheses(node, opening) for node in sorted(nodes, key=self.span)}

    def argument_values(self, call: ast.Call) -> dict[ast.AST, Span]:
        """Like `arguments`, but a keyword is listed under its value."""
        spans = self.arguments(call).items()
        return {node.value if isinstance(node, ast.keyword) else node: span for node, span in spans}

    def entries(self, display: ast.Dict) -> dict[ast.AST, Span]:
        """Each `key: value` of a dict, under its value."""
        return {
            value: Span(self.span(key or value).start, self.with_parentheses(value).end)
            for key, value in zip(display.keys, display.values, strict=True)
        }

    def attribute_name(self, node: ast.Attribute) -> Span:
        end = self.span(node).end
        return Span(end - len(node.attr), end)

    def removing_nodes(self, items: Mapping[ast.AST, Span], removed: Container[ast.AST]) -> list[Edit]:
        return self.removing(list(items.values()), [span for node, span in items.items() if node in removed])

    def removing(self, items: Sequence[Span], removed: Collection[Span]) -> list[Edit]:
        """Take items out of a comma-separated list."""
        edits = []
        last_kept = max((index for index, item in enumerate(items) if item not in removed), default=-1)
        for index, item in enumerate(items[: max(last_kept, 0)]):
            if item in removed:
                edits.append(self.edit(Span(item.start, items[index + 1].start)))
        if items and last_kept < 0:
            comma = _COMMA.match(self.text, items[-1].end)
            edits.append(self.edit(Span(items[0].start, comma.end() if comma else items[-1].end)))
        elif last_kept < len(items) - 1:
            edits.append(self.edit(Span(items[last_kept].end, items[-1].end)))
        return edits

    def render(self, edits: Iterable[Edit], place: Place | None = None) -> str:
        """Where two edits have the same span, the later one goes round the earlier one, or replaces it."""
        latest_first = reversed(list(edits))
        ordered = sorted(latest_first, key=lambda edit: (edit.span.start, -edit.span.end))
        starts = [edit.span.start for edit in ordered]

        def write(span: Span, skip_until: int) -> str:
            pieces, offset = [], span.start
            for index in range(max(bisect_left(starts, span.start), skip_until), len(ordered)):
                (start, end), parts = ordered[index]
                if start >= span.end:
                    break
                if start < offset or end > span.end:
                    continue
                pieces.append(self.text[offset:start])
                if _FOLLOWS_A_KEYWORD.match(self.text, start) and start > span.start and parts:
                    pieces.append(" ")
                for part in parts:
                    if isinstance(part, str):
                        pieces.append(part)
                    else:
                        # An edit that embeds its own span must not be applied there again.
                        inner = self.span(part)
                        pieces.append(write(inner, index + 1 if inner == (start, end) else 0))
                offset = end
            return "".join(pieces) + self.text[offset : span.end]

        return write(self.span(place) if place else Span(0, len(self.text)), 0)


_ATOMIC = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.List, ast.Dict, ast.ListComp)


def operand(node: ast.expr) -> tuple[Part, ...]:
    """The node, in parentheses if an operator or an attribute would otherwise bind to only part of it."""
    return (node,) if isinstance(node, _ATOMIC) else ("(", node, ")")


def enclosed(code: str) -> str:
    """`operand` for text."""
    node = ast.parse(f"({code}\n)", mode="eval").body
    is_enclosed = isinstance(node, _ATOMIC) or (isinstance(node, ast.Tuple) and node.col_offset == 1)
    return code if is_enclosed and parses(code) else f"({code})"


def grouped(code: str) -> str:
    """A bare tuple in parentheses, and anything else as it is."""
    is_one_item = len(items_of(f"[{code}]") or ()) == 1 and not code.endswith(",")
    return code if is_one_item else f"({code})"


def parses(expression: str) -> bool:
    try:
        ast.parse(expression, mode="eval")
    except SyntaxError:
        return False
    return True


def items_of(code: str) -> list[str] | None:
    """The items of a tuple or list display."""
    node = ast.parse(f"({code}\n)", mode="eval").body
    return [ast.unparse(item) for item in node.elts] if isinstance(node, (ast.Tuple, ast.List)) else None
