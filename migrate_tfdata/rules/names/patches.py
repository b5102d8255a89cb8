"""A private name that a module assigns to must keep its spelling, or the patch would miss TensorFlow."""

import ast

from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.edits.draft import Draft


def patched_names(draft: Draft) -> set[str]:
    return {
        dotted
        for _, read, dotted in imported_reads(draft.syntax.scopes)
        if isinstance(read.node, ast.Attribute) and isinstance(read.node.ctx, ast.Store)
        if dotted.startswith("tensorflow.python.")
    }
