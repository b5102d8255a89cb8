"""The dataset options that TensorFlow 2 moved or dropped. None of them changed the data."""

import ast
from collections.abc import Iterator

from compat_shims.provided.options import DROPPED_OPTIONS, OPTION_GROUPS
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import operand
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.assignments import resolved

_PATHS = {path.rpartition(".")[2]: path for path in DROPPED_OPTIONS}


def rewrite_options(draft: Draft) -> Iterator[RefusalError]:
    """The shim takes them as they are."""
    for node in draft.syntax.scopes.attributes:
        if node.attr in _PATHS and draft.converts(node) and _is_option(draft, node):
            if _rewrite(draft, node, DROPPED_OPTIONS[_PATHS[node.attr]]):
                draft.explain(
                    node, Code.TF2_NAME, f"TF2 has no option `{node.attr}`, which never changed the data"
                )
            else:
                yield RefusalError(draft.module, node, f"TF2 has no option `{node.attr}`")


def _is_option(draft: Draft, node: ast.Attribute) -> bool:
    group = _PATHS[node.attr].rpartition(".")[0]
    match resolved(draft.syntax, node.value):
        case ast.Attribute(attr=name) if name == group:
            return True
        case ast.Call(func=ast.Attribute(attr=name)) | ast.Call(func=ast.Name(id=name)):
            return not group or name in ("DistributeOptions", "OptimizationOptions")
    return not group


def _rewrite(draft: Draft, node: ast.Attribute, new_path: str | None) -> bool:
    """Say whether this is a plain assignment, which can be translated or removed."""
    parents, text = draft.syntax.parents, draft.text
    target = (
        parents[node] if node.attr in OPTION_GROUPS and isinstance(parents[node], ast.Attribute) else node
    )
    statement = parents[target]
    if not isinstance(statement, ast.Assign) or statement.targets != [target]:
        return False
    value = statement.value
    if node.attr == "auto_shard":
        policy = f"{draft.tf}.data.experimental.AutoShardPolicy"
        draft.edits.append(text.edit(node, node, "_policy"))
        if isinstance(value, ast.Constant):
            draft.edits.append(text.edit(value, f"{policy}.{'OFF' if value.value is False else 'AUTO'}"))
        else:
            draft.wrappers.append(
                text.edit(value, f"{policy}.AUTO if ", *operand(value), f" else {policy}.OFF")
            )
    elif new_path and isinstance(node.value, ast.Attribute):
        draft.edits.append(text.edit(node, node.value.value, f".{new_path}"))
    elif any(isinstance(part, ast.Call) for part in ast.walk(value)):
        return False
    else:
        draft.restructuring.removed.add(statement)
    return True
