"""`gin.tf` reads `tf.estimator` as it loads, so the shims have to be in place before it is imported."""

import ast

from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.summary import loaded_name
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.libraries.context import Context
from migrate_tfdata.symbols.fates import SHIM, ApiName, api_name

_INSTALL = "compat_shims.install"
_WHY = "gin.tf needs tf.estimator, which the shims provide"


def applies_to(module: Module) -> bool:
    return any(_is_gin(module, name) for name in module.summary.imports)


def rewrite(context: Context) -> None:
    draft = context.draft
    imports = draft.syntax.scopes.imports
    for alias in sorted((one for one in imports if isinstance(one, ast.alias)), key=position):
        statement = imports[alias]
        name = loaded_name(alias, statement)
        if _is_gin(draft.module, name):
            if draft.fixes(statement, Code.SHIM_IMPORT, _WHY):
                draft.restructuring.insert(statement, f"import {_INSTALL}  # {_WHY}.")
            return
        if name == _INSTALL or (statement in draft.syntax.tree.body and _loads_the_shim(draft, name)):
            return


def _is_gin(module: Module, name: str) -> bool:
    return f"{name}.".startswith("gin.tf.") and module.modules.outside_name(module, name) is not None


def _loads_the_shim(draft: Draft, name: str) -> bool:
    """In the new text."""
    api = api_name(name)
    is_tf1 = api == ApiName("", 1) or (api == ApiName("", None) and draft.module.dialect is Dialect.TF1)
    return is_tf1 and draft.needs_shim and (name == SHIM or name.startswith("tensorflow"))
