"""Put a module in graph scope, where it has no import of TensorFlow to change."""

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code
from migrate_tfdata.symbols.fates import SHIM


def enter_graph_scope(draft: Draft) -> None:
    draft.forced_imports[f"import {SHIM} as tf1  # This puts the module in its model's graph scope."] = None
    draft.explain(draft.syntax.tree, Code.SHIM_IMPORT, "the model that this module uses keeps its graph")
