"""A stream keeps its dataset in the author's own variable, wherever that keeps its value and can be reached.

iterator = dataset.make_one_shot_iterator()         (nothing: `dataset` serves)
"""

import ast

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.values import Instance
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Stream


def reuse_variables(builder: Builder) -> None:
    for stream in builder.graph.streams:
        pipelines = list(stream.datasets.values())
        if len(pipelines) == 1 and pipelines[0].dataset and not stream.is_built:
            stream.variable = (
                pipelines[0].dataset if _can_serve(builder, stream, pipelines[0].dataset) else None
            )


def _can_serve(builder: Builder, stream: Stream, dataset: ast.expr) -> bool:
    facts, scope = builder.facts, stream.home.scope
    for frame in facts.frames[scope]:
        variables = {found.variable for found in frame.reaching.get(dataset, ())}
        variable = variables.pop() if len(variables) == 1 else None
        if variable is None or not isinstance(dataset, (ast.Name, ast.Attribute)):
            return False
        is_importable = not frame.function and bool(frame.module.modules.importers[frame.module])
        made = facts.site(frame, dataset)
        later = (one for one in facts.assignments[variable] if one.site.time > made.time)
        if any(is_importable or not builder.selection.is_gone(one.value) for one in later):
            return False
        if isinstance(variable.owner, Instance):
            is_own = isinstance(dataset, ast.Attribute) and ast.unparse(dataset.value) == stream.home.holder
            if not is_own and (stream.is_stored or not frame.function):
                return False
        elif stream.is_stored or not isinstance(dataset, ast.Name):
            return False
        inner = (one for child in scope.children for one in child.walk())
        is_hidden = any(word_of(dataset) in one.bindings for one in inner) and isinstance(dataset, ast.Name)
        is_private = is_importable and (
            word_of(dataset).startswith("_") or _is_taken_by_importer(builder, frame.module, word_of(dataset))
        )
        if (is_hidden and stream.is_read_elsewhere) or is_private:
            return False
    return True


def _is_taken_by_importer(builder: Builder, module: Module, name: str) -> bool:
    users = reachable([module], lambda one: one.modules.importers[one])[1:]
    scopes = (
        scope
        for user in users
        if user in builder.selection.modules
        for scope in user.syntax.scopes.module.walk()
    )
    return any(not isinstance(node, ast.alias) for scope in scopes for node in scope.bindings.get(name, ()))
