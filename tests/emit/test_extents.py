"""Whether a node is inside any of some others."""

import ast
from itertools import permutations

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.edits.extents import Extents


def test_nested_and_separate_nodes_count_in_any_order():
    tree = ast.parse("a = f(b)\nif c:\n    d = g(e)\n    h(i)\nj = k(l)\n")
    first, branch, last = tree.body
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.stmt, ast.expr))]
    for covering in permutations([first.value, branch, branch.body[0], branch.body[1].value, last], 3):
        extents = Extents()
        for node in covering:
            extents.append(node)
        for node in nodes:
            assert (node in extents) == any(contains(outer, node) for outer in covering)
