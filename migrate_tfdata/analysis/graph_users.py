"""Scripts that never name TensorFlow, and yet may work on what a TF1 module built."""

import ast

from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.scopes import Read
from migrate_tfdata.analysis.summary import imported_reads


def graph_sources(module: Module) -> list[Module]:
    """The TF1 modules whose tensors, savers or functions it may hold. Using those needs graph scope."""
    imported = _with_imports([module])
    # Code that a person wrote against TF2 code or the shim is eager, unless it says otherwise.
    is_eager = not module.is_on_shim and any(one.dialect is Dialect.TF2 or one.is_on_shim for one in imported)
    if is_eager or not _with_graphs(imported):
        return []
    held = [
        home
        for _, read, dotted in imported_reads(module.syntax.scopes)
        if not _only_starts_it(module, read, dotted)
        for home in module.modules.load(module, dotted)[0]
    ]
    module.forget_syntax()
    # A name that a star import bound could come from any of them.
    return _with_graphs(imported if module.summary.stars else _with_imports([*held, *module.loaded_by_name]))


def _only_starts_it(module: Module, read: Read, dotted: str) -> bool:
    """As in `train.main()`, whose result is dropped. The call enters graph scope by itself."""
    is_dropped = read.call is not None and isinstance(module.syntax.parents[read.call], ast.Expr)
    return is_dropped and len(module.modules.load(module, dotted)[2]) == 1


def _with_imports(modules: list[Module]) -> list[Module]:
    return reachable(modules, lambda module: module.imported)


def _with_graphs(modules: list[Module]) -> list[Module]:
    return [module for module in modules if module.has_graph_code]
