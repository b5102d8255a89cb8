"""A stream keeps its dataset in the author's own variable, wherever that keeps its value and can be reached.

    iterator = dataset.make_one_shot_iterator()         (nothing)
    ...                                                 for value in dataset:

Any other stream gets a variable of its own.
"""

import ast

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.trace import Frame, Variable
from migrate_tfdata.analysis.values import Instance
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Stream


def reuse_variables(builder: Builder) -> None:
    for stream in builder.graph.streams:
        datasets = [pipeline.dataset for pipeline in stream.datasets.values()]
        if len(datasets) != 1 or stream.is_built or not isinstance(datasets[0], (ast.Name, ast.Attribute)):
            continue
        calls = builder.facts.frames[stream.home.scope]
        if all(_can_serve(builder, stream, frame, datasets[0]) for frame in calls):
            stream.variable = datasets[0]


def _can_serve(builder: Builder, stream: Stream, frame: Frame, dataset: ast.Name | ast.Attribute) -> bool:
    variables = {found.variable for found in frame.reaching.get(dataset, ())}
    variable = variables.pop() if len(variables) == 1 else None
    if variable is None or not _is_within_reach(builder, stream, frame, dataset, variable):
        return False
    time = builder.facts.site(frame, dataset).time
    later = [found for found in builder.facts.assignments[variable] if found.site.time > time]
    is_importable = not frame.function and frame.module.modules.importers[frame.module]
    if not is_importable:
        stays = builder.graph.spec_variables()
        return all(builder.selection.is_gone(found.value) and found.site.node not in stays for found in later)
    name = word_of(dataset)
    return not (later or name.startswith("_") or _is_taken_by_importer(builder, frame.module, name))


def _is_within_reach(
    builder: Builder, stream: Stream, frame: Frame, dataset: ast.Name | ast.Attribute, variable: Variable
) -> bool:
    """Whether all the stream's readers can name the variable."""
    if isinstance(dataset, ast.Attribute):
        is_on_own_object = ast.unparse(dataset.value) == stream.home.holder
        is_read_in_place = bool(frame.function) and not stream.is_stored
        return isinstance(variable.owner, Instance) and (is_on_own_object or is_read_in_place)
    inner_scopes = (scope for child in stream.home.scope.children for scope in child.walk())
    hiding = (scope for scope in inner_scopes if dataset.id in scope.bindings)
    # Only code that is rewritten comes to read a stream.
    is_hidden = any(inner in builder.selection.active for scope in hiding for inner in scope.walk())
    return not stream.is_stored and not (stream.is_read_elsewhere and is_hidden)


def _is_taken_by_importer(builder: Builder, module: Module, name: str) -> bool:
    """Whether a module that may have to import the name uses it for something else."""
    importers = reachable([module], lambda one: one.modules.importers[one])[1:]
    for importer in importers:
        if importer in builder.selection.modules:
            scopes = importer.syntax.scopes.module.walk()
            bindings = [node for scope in scopes for node in scope.bindings.get(name, ())]
            if not all(isinstance(node, ast.alias) for node in bindings):
                return True
    return False
