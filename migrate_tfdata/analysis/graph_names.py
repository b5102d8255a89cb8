"""Code that has only names of both versions, and yet depends on what a graph calls its tensors."""

import ast

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.symbols.fates import api_name, is_op, keras_path

_OF_GRAPHS = frozenset(["graph", "name", "op"])


def reads_graph_names(module: Module) -> bool:
    """Whether it reads `.name`, `.op` or `.graph` of a tensor or a variable that it makes.

    An eager tensor has none of them, and eager variables' names are not made unique.
    """
    names = [api.name for api, _ in module.tensorflow_uses]
    if not names or any(keras_path(f"tensorflow.{name}") or name == "Module" for name in names):
        return False
    if not module.summary.mentions_any(_OF_GRAPHS):
        return False
    syntax = module.syntax
    made: dict[str, str] = {}
    for _, read, dotted in imported_reads(syntax.scopes):
        api = api_name(dotted)
        statement = syntax.parents[read.call] if read.call else None
        if api and isinstance(statement, ast.Assign) and _makes_a_tensor(api.name):
            made[ast.unparse(statement.targets[0])] = api.name
    reads = [
        (made[owner], node.attr)
        for node in syntax.scopes.attributes
        if node.attr in _OF_GRAPHS and (owner := ast.unparse(node.value)) in made
    ]
    module.forget_syntax()
    return any(read != ("Variable", "name") or "name_scope" in names for read in reads)


def _makes_a_tensor(name: str) -> bool:
    is_class = name.rpartition(".")[2][:1].isupper()
    return name == "Variable" or (
        is_op(name) and not is_class and not name.startswith(("as_", "data.", "saved_model."))
    )
