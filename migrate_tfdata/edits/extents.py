"""The parts of a module's text that some nodes cover."""

import ast
from bisect import bisect_left, bisect_right

from migrate_tfdata.analysis.scopes import contains, end_position, position


class Extents:
    def __init__(self) -> None:
        self._outermost: list[ast.AST] = []
        """In the order of the text. No two overlap."""

    def append(self, node: ast.AST) -> None:
        if node not in self:
            first = bisect_left(self._outermost, position(node), key=position)
            last = bisect_left(self._outermost, end_position(node), key=position)
            self._outermost[first:last] = [node]

    def __contains__(self, node: ast.AST) -> bool:
        count_before = bisect_right(self._outermost, position(node), key=position)
        return count_before > 0 and contains(self._outermost[count_before - 1], node)

    def __bool__(self) -> bool:
        return bool(self._outermost)
