"""Ways to spell a program otherwise, so that it does the same and should get the same outcome."""

import ast
from collections.abc import Callable
from random import Random

from generator import Program

from respelling import imports, layout, neighbours, values

TREE_CHANGES = [
    values.add_temporaries,
    values.join_chains,
    values.pass_through_tuples,
    values.keep_in_a_dict,
    values.keep_in_attributes,
    values.call_through_helpers,
    imports.reexport,
    imports.rename_tensorflow,
    imports.import_submodules,
    imports.assign_aliases,
    neighbours.print_tensors,
    neighbours.add_data_flow,
    neighbours.add_training_flow,
]
TEXT_CHANGES = [layout.split_lines, layout.join_lines, layout.indent_with_tabs]
RESPELLINGS = TREE_CHANGES + TEXT_CHANGES


def respell(program: Program, change: Callable, random: Random) -> Program | None:
    """Return None if the change finds nothing to work on. Comments are lost."""
    trees = {name: ast.parse(text) for name, text in program.files.items()}
    before = _unparse(trees)
    if change in TEXT_CHANGES:
        after = {name: change(text, random) for name, text in before.items()}
    else:
        change(trees, random)
        after = _unparse(trees)
    return Program(after) if after != before else None


def _unparse(trees: dict[str, ast.Module]) -> dict[str, str]:
    return {name: ast.unparse(ast.fix_missing_locations(tree)) + "\n" for name, tree in trees.items()}
