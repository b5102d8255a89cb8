"""A graph gave 32 bits to a list of NumPy scalars, as to a list of Python numbers. Eager mode keeps their 64.

from_tensor_slices([row.mean() for row in rows])  ->  from_tensor_slices(narrow_lists([...]))
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.values import WIDE, Atom, Container, Opaque, Value, atoms, leaves, numpy_values
from migrate_tfdata.rules.libraries.context import Context, argument
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name

_WHY = "a graph gave this list 32 bits, where eager mode would keep NumPy's 64"
_TAKE_STRUCTURES = names("from_tensor_slices from_tensors")
_TAKE_ONE_VALUE = names("constant convert_to_tensor")


def rewrite(context: Context) -> None:
    for call, dotted in context.library_calls.items():
        name = dotted.rpartition(".")[2] if api_name(dotted) and call.args else ""
        if name in _TAKE_STRUCTURES or (name in _TAKE_ONE_VALUE and not argument(call, "dtype", 1)):
            for part in _parts(call.args[0]) if name in _TAKE_STRUCTURES else call.args[:1]:
                if has_wide_list(context.value(part)) and not isinstance(part, ast.Starred):
                    context.wrap(part, context.draft.helper("narrow_lists"), _WHY)


def _parts(structure: ast.expr) -> Iterator[ast.expr]:
    if not isinstance(structure, (ast.Tuple, ast.Dict)):
        yield structure
        return
    for part in structure.elts if isinstance(structure, ast.Tuple) else structure.values:
        yield from _parts(part)


def has_wide_list(value: Value) -> bool:
    containers = atoms(value, Container)
    for container in containers:
        if container.kind == "list" and any(map(_may_have_64_bits, leaves((container,)))):
            return True
        containers += [inner for inner in atoms(container.members(), Container) if inner not in containers]
    return False


def _may_have_64_bits(atom: Atom) -> bool:
    for value in numpy_values([atom]):
        # A graph took no list of arrays at all.
        return not value.rank and value.dtype in (None, WIDE, "float64", "int64")
    return isinstance(atom, Opaque) and atom.origin.startswith("numpy") and ".random." not in atom.origin
