"""Change the arguments of one call, and keep the text of those that stay."""

import ast
from typing import NamedTuple

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Edit, Part, Span


class Item(NamedTuple):
    keyword: str | None
    value: tuple[Part, ...]


class ArgumentList:
    """Several rules may change one call, so its edits are made once, from the list as it ends up."""

    def __init__(self, draft: Draft, call: ast.Call) -> None:
        self.draft, self.call = draft, call
        self._spans = draft.text.arguments(call)
        self._written = {
            holder: Item(holder.arg, (holder.value,))
            if isinstance(holder, ast.keyword)
            else Item(None, (holder,))
            for holder in self._spans
        }
        self.items: dict[ast.AST, Item] = dict(self._written)
        """By the argument or keyword whose place it takes."""
        self.added: list[Item] = []

    def add(self, keyword: str, code: str) -> None:
        self.added.append(Item(keyword, (code,)))

    def remove(self, value: ast.expr) -> None:
        self.items = {holder: item for holder, item in self.items.items() if item.value != (value,)}

    def edits(self) -> list[Edit]:
        text, spans = self.draft.text, self._spans
        edits = [
            text.edit(spans[holder], *_parts(item))
            for holder, item in self.items.items()
            if item != self._written[holder]
        ]
        edits += text.removing(list(spans.values()), [spans[one] for one in spans if one not in self.items])
        last = next((spans[holder] for holder in reversed(spans) if holder in self.items), None)
        added = [part for item in self.added for part in (self._separator(), *_parts(item))]
        if added and last:
            edits.append(text.edit(last, last, *added))
        elif added:
            end = text.span(self.call).end
            edits.append(text.edit(Span(end - 1, end), *added[1:], ")"))
        return edits

    def _separator(self) -> str:
        """A new line, where each argument has a line of its own."""
        text = self.draft.text.text
        fronts = [text[text.rfind("\n", 0, start) + 1 : start] for start, _ in self._spans.values()]
        return f",\n{fronts[-1]}" if fronts[1:] and not "".join(fronts[1:]).strip() else ", "


def _parts(item: Item) -> tuple[Part, ...]:
    return (f"{item.keyword}=", *item.value) if item.keyword else item.value


def has_unknown_arguments(call: ast.Call) -> bool:
    return any(isinstance(one, ast.Starred) for one in call.args) or any(not one.arg for one in call.keywords)


def argument(call: ast.Call, keyword: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((one.value for one in call.keywords if one.arg == keyword), None)
