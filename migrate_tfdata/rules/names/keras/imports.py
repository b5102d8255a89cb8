"""Take each Keras name from tf-keras, from the shim, or from the helper that gives its old results."""

import ast

from compat_shims.provided.replaced import exact_helper
from migrate_tfdata.analysis.scopes import bound_name
from migrate_tfdata.analysis.summary import imported_name, loaded_name
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.graph_scope import enter_graph_scope
from migrate_tfdata.rules.names.keras.usage import KerasName, KerasUsage
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name, keras_path
from migrate_tfdata.symbols.keras import SESSION_NAMES, keras_name

_CHANGED_AUGMENTATIONS = names(
    "brightness_range height_shift_range rotation_range shear_range width_shift_range zoom_range"
)


def move_to_tf_keras(usage: KerasUsage) -> None:
    """On the shim, `tf.keras` is right as it is, and only the standalone package moves."""
    draft, keras = usage.draft, _Mover(usage)
    if draft.needs_shim and not any(
        api_name(name) or keras_path(name) for name in draft.module.summary.imports
    ):
        enter_graph_scope(draft)
    for statement in dict.fromkeys(draft.syntax.scopes.imports.values()):
        keras.move_import(statement)
    aliases = [keras.move_alias(statement) for statement in draft.syntax.tree.body]
    for node, used in usage.names.items():
        goes_with_the_session = keras_path(used.outside) in SESSION_NAMES and not draft.needs_shim
        if keras.moves(used.outside) and not goes_with_the_session and node not in aliases:
            code = keras.spelled(used)
            if code != ast.unparse(node):
                reason = (
                    "tf-keras gives other results"
                    if used.name in keras.helpers
                    else "this is where tf-keras has it"
                )
                usage.replace(node, code, reason)


def _may_differ(used: KerasName, usage: KerasUsage) -> bool:
    call = used.read.call
    if used.last_name != "ImageDataGenerator" or call is None or call.args:
        return True
    is_told_later = bool(usage.method_calls("apply_transform"))
    return is_told_later or any(not one.arg or one.arg in _CHANGED_AUGMENTATIONS for one in call.keywords)


class _Mover:
    def __init__(self, usage: KerasUsage) -> None:
        self.usage, self.draft, self.library = usage, usage.draft, usage.library
        self.aliases: set[str] = set()
        self.helpers = {
            used.name: helper
            for used in usage.names.values()
            if (helper := exact_helper(f"keras.{used.name}"))
            and not self.draft.needs_shim
            and _may_differ(used, usage)
        }

    def moves(self, dotted: str) -> bool:
        outside = keras_path(dotted) and self.draft.module.modules.outside_name(self.draft.module, dotted)
        return bool(outside) and (dotted.startswith("keras") or not self.draft.needs_shim)

    def new_name(self, dotted: str) -> str | None:
        return keras_name(keras_path(dotted) or "", self.draft.needs_shim)

    def spelled(self, used: KerasName) -> str:
        """A name that tf-keras lacks keeps its path, so that only its own line fails."""
        name, target = used.read.root.id, self.new_name(used.outside)
        if target is None:
            target = (keras_path(used.outside) or "").removeprefix("keras.")
        root = ".".join(used.imported.split(".")[: -len(used.read.attributes) or None])
        leads_to = self.new_name(root) if self.moves(root) and self._is_imported(name) else None
        if target in self.helpers and leads_to != target:
            return self.draft.member(*self.helpers[target])
        if leads_to is not None and f"{target}.".startswith(f"{leads_to}.".lstrip(".")):
            return f"{name}.{target[len(leads_to) :].lstrip('.')}".rstrip(".")
        return self.usage.spell(target).rstrip(".")

    def _is_imported(self, name: str) -> bool:
        return name in self.aliases or any(
            isinstance(alias, ast.alias) and bound_name(alias) in (name, "*")
            for alias in self.draft.syntax.scopes.imports
        )

    def move_alias(self, statement: ast.stmt) -> ast.expr | None:
        """`keras = tf.keras` becomes an import. Returns the value that it replaced."""
        if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
            return None
        name = statement.targets[0].id if isinstance(statement.targets[0], ast.Name) else ""
        outside = (name and self.draft.outside_name(name)) or ""
        if not self.moves(outside) or self.new_name(outside) != "":
            return None
        self.aliases.add(name)
        self.draft.edits.append(self.draft.text.edit(statement, f"import {self.library} as {name}"))
        return statement.value

    def move_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        moved = [alias for alias in statement.names if self.moves(loaded_name(alias, statement))]
        if not moved:
            return
        self.draft.explain(statement, Code.KERAS_2, "`keras` and `tf.keras` are Keras 3 now")
        kept = ", ".join(self.draft.text[alias] for alias in statement.names if alias not in moved)
        opening = f"from {statement.module} import" if isinstance(statement, ast.ImportFrom) else "import"
        lines = [f"{opening} {kept}"] if kept else []
        members: dict[str, list[str]] = {}
        for alias in moved:
            target, name = self.new_name(imported_name(alias, statement)), bound_name(alias)
            if name == "tensorflow" or target == "":
                lines.append(
                    "import tensorflow" if name == "tensorflow" else f"import {self.library} as {name}"
                )
            elif target is not None:
                package, _, member = f"{self.library}.{target}".rpartition(".")
                package, member = self.helpers.get(target, (package, member))
                members.setdefault(package, []).append(member if name == member else f"{member} as {name}")
        lines += [f"from {package} import {', '.join(listed)}" for package, listed in members.items()]
        plan = self.draft.restructuring
        if len(lines) == 1:
            self.draft.edits.append(self.draft.text.edit(statement, lines[0]))
        else:
            for line in lines:
                plan.insert(statement, line)
            plan.removed.add(statement)
