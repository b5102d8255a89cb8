"""`feed_dict`: which value a run gives each placeholder.

A feed that is written out at its run goes. One that is passed around or filled in steps stays a dict, with
names for its keys.
"""

import ast
from collections.abc import Collection, Iterator

from migrate_tfdata.analysis.trace import Frame, Run
from migrate_tfdata.analysis.values import (
    NONE,
    Container,
    Handle,
    Placeholder,
    Source,
    atoms,
    leaves,
    sources_of,
)
from migrate_tfdata.flow.facts import Facts, quoted
from migrate_tfdata.flow.graph import Fed
from migrate_tfdata.flow.selection import Selection, placeholder_in

ONLY_PLACEHOLDERS = "feed placeholders only, in a dict that has them as its keys"


def plain_dicts(facts: Facts, placeholders: Collection[Source]) -> set[Container]:
    """The feeds that stay dicts."""
    feeds = [run.feed for run in facts.trace.runs if run.feed]
    written = {
        one for feed in feeds if isinstance(feed.node, ast.Dict) for one in atoms(feed.value, Container)
    }
    if all(isinstance(feed.node, ast.Dict) and all(feed.node.keys) for feed in feeds):
        return set()
    made = (found for frame in facts.trace.frames for found in frame.allocations.values())
    mappings = (found for found in made if isinstance(found, Container) and found.kind == "dict")
    spread = {
        one
        for feed in feeds
        if isinstance(feed.node, ast.Dict) and not all(feed.node.keys)
        for one in atoms(feed.value, Container)
    }
    return {
        one for one in mappings if (one not in written or one in spread) and _is_plain_feed(one, placeholders)
    }


def _is_plain_feed(mapping: Container, placeholders: Collection[Source]) -> bool:
    members = mapping.members()
    is_plain = not (mapping.rest or sources_of(members) or atoms(leaves(members), Handle))
    return (
        is_plain
        and bool(mapping.items)
        and all(placeholder_in((key,)) in placeholders for key in mapping.items)
    )


def key_names(placeholders: Collection[Source]) -> dict[ast.AST, str]:
    """By the call that makes each placeholder."""
    in_order = sorted(atoms(placeholders, Placeholder), key=lambda one: one.site.time)
    names = {one.site.node: placeholder_name(one) for one in in_order}
    return dict(zip(names, numbered(list(names.values())), strict=True))


def keys_in(selection: Selection, frame: Frame) -> Iterator[tuple[ast.AST, Placeholder]]:
    """Where a placeholder is the key of a feed that stays a dict."""
    for node, value in frame.values.items() if selection.plain_dicts else ():
        if placeholder := placeholder_in(value):
            parent = frame.module.syntax.parents[node]
            is_key = isinstance(parent, ast.Dict) and node in parent.keys
            owner = parent.value if isinstance(parent, ast.Subscript) else parent if is_key else None
            if owner and selection.plain_dicts.intersection(frame.values.get(owner, ())):
                yield node, placeholder


def fed_values(selection: Selection, run: Run, names: dict[ast.AST, str]) -> dict[Placeholder, Fed]:
    facts, frame = selection.facts, run.site.frame
    if run.feed is None or run.feed.value == NONE:
        return {}
    node, mappings = run.feed.node, atoms(run.feed.value, Container)
    is_plain = all(one in selection.plain_dicts or not (one.items or one.rest) for one in mappings)
    if node and mappings and is_plain and len(mappings) == len(run.feed.value):
        keys = (placeholder_in((key,)) for mapping in mappings for key in mapping.items)
        return {key: Fed(node, names[key.site.node]) for key in keys if key}
    display = display_of(facts, frame, node)
    if display is None:
        raise facts.refusal(node or run.site.node, "this feed is put together at run time", ONLY_PLACEHOLDERS)
    fed = {}
    for key, value in zip(display.keys, display.values, strict=True):
        placeholder = key and placeholder_in(frame.values[key])
        if not placeholder or selection.is_lazy(frame.values[value]):
            reason = f"{quoted(key or value)} is fed, but is not a placeholder that gets a plain value"
            raise facts.refusal(key or value, reason, ONLY_PLACEHOLDERS)
        fed[placeholder] = Fed(value)
    return fed


def display_of(facts: Facts, frame: Frame, node: ast.AST | None) -> ast.Dict | None:
    """The `{...}` itself, or that of a variable which only names other variables that keep their values."""
    if node is None or isinstance(node, ast.Dict):
        return node
    definitions = frame.reaching.get(node, ())
    if len(definitions) != 1 or definitions[0].site.frame is not frame:
        return None
    statement = facts.statement(definitions[0].site.node)
    if not (isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Dict)):
        return None
    values = statement.value.values
    names = (value for value in values if not isinstance(value, ast.Constant))
    variables = [found.variable for name in names for found in frame.reaching.get(name, ())]
    is_fixed = all(isinstance(value, (ast.Name, ast.Constant)) for value in values)
    return (
        statement.value
        if is_fixed and all(one and len(facts.assignments[one]) == 1 for one in variables)
        else None
    )


def numbered(names: list[str]) -> list[str]:
    return [name if names.count(name) == 1 else f"{name}_{index + 1}" for index, name in enumerate(names)]


def placeholder_name(placeholder: Placeholder) -> str:
    """The first variable that held it, or failing that its name or its key."""
    frame, node = placeholder.site[:2]
    for found in frame.definitions.values():
        if found.variable and placeholder_in(found.value) is placeholder:
            return found.variable.name.lstrip("_") or "fed"
    parent = frame.module.syntax.parents[node]
    label = placeholder.arguments["name"].node if "name" in placeholder.arguments else None
    if isinstance(parent, ast.Dict) and node in parent.values:
        label = parent.keys[parent.values.index(node)]
    name = (
        label.value
        if isinstance(label, ast.Constant)
        else parent.arg
        if isinstance(parent, ast.keyword)
        else None
    )
    return name if isinstance(name, str) and name.isidentifier() else "fed"
