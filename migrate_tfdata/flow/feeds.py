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
    Value,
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
    # A display with `**other` has None among its keys.
    written_out = [feed for feed in feeds if isinstance(feed.node, ast.Dict) and all(feed.node.keys)]
    if len(written_out) == len(feeds):
        return set()
    going = {mapping for feed in written_out for mapping in feed.value}
    made = (found for frame in facts.trace.frames for found in frame.allocations.values())
    mappings = (found for found in made if isinstance(found, Container) and found.kind == "dict")
    return {one for one in mappings if one not in going and _is_plain_feed(one, placeholders)}


def _is_plain_feed(mapping: Container, placeholders: Collection[Source]) -> bool:
    """Whether it gives plain values to some of these placeholders, and holds nothing else."""
    members = mapping.members()
    if not mapping.items or mapping.rest or sources_of(members) or atoms(leaves(members), Handle):
        return False
    return all(placeholder_in((key,)) in placeholders for key in mapping.items)


def key_names(placeholders: Collection[Source]) -> dict[ast.AST, str]:
    """By the call that makes each placeholder."""
    in_order = sorted(atoms(placeholders, Placeholder), key=lambda one: one.site.time)
    names = {one.site.node: placeholder_name(one) for one in in_order}
    return dict(zip(names, numbered(list(names.values())), strict=True))


def keys_in(selection: Selection) -> Iterator[tuple[ast.AST, Placeholder]]:
    """Where a placeholder is the key of a feed that stays a dict."""
    if not selection.plain_dicts:
        return
    for frame in selection.active_frames:
        for node, value in frame.values.items():
            placeholder = placeholder_in(value)
            if placeholder and selection.plain_dicts.intersection(_keyed_by(frame, node)):
                yield node, placeholder


def _keyed_by(frame: Frame, key: ast.AST) -> Value:
    """The dict in `{key: ...}` and in `feed[key]`."""
    match frame.module.syntax.parents[key]:
        case ast.Subscript(value=mapping):
            return frame.values.get(mapping, ())
        case ast.Dict(keys=keys) as display if key in keys:
            return frame.values.get(display, ())
    return ()


def fed_values(selection: Selection, run: Run, names: dict[ast.AST, str]) -> dict[Placeholder, Fed]:
    """`names` are the `key_names` of the selection."""
    facts, frame = selection.facts, run.site.frame
    if run.feed is None or run.feed.value == NONE:
        return {}
    node, mappings = run.feed.node, atoms(run.feed.value, Container)
    is_plain = all(one in selection.plain_dicts or not (one.items or one.rest) for one in mappings)
    if node and mappings and is_plain and len(mappings) == len(run.feed.value):
        keys = (placeholder_in((key,)) for mapping in mappings for key in mapping.items)
        return {key: Fed(node, names[key.site.node]) for key in keys if key}
    display = _display_of(facts, frame, node)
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


def _display_of(facts: Facts, frame: Frame, node: ast.AST | None) -> ast.Dict | None:
    """The `{...}` itself, or that of a variable which only names other variables that keep their values."""
    if node is None or isinstance(node, ast.Dict):
        return node
    definitions = frame.reaching.get(node, ())
    if len(definitions) != 1 or definitions[0].site.frame is not frame:
        return None
    match facts.statement(definitions[0].site.node):
        case ast.Assign(value=ast.Dict() as display):
            if all(_never_changes(facts, frame, value) for value in display.values):
                return display
    return None


def _never_changes(facts: Facts, frame: Frame, value: ast.expr) -> bool:
    if not isinstance(value, ast.Name):
        return isinstance(value, ast.Constant)
    variables = (found.variable for found in frame.reaching.get(value, ()))
    return all(variable and len(facts.assignments[variable]) == 1 for variable in variables)


def numbered(names: list[str]) -> list[str]:
    """A name that occurs twice gets its place in the list."""
    return [name if names.count(name) == 1 else f"{name}_{index + 1}" for index, name in enumerate(names)]


def placeholder_name(placeholder: Placeholder) -> str:
    """The first variable that held it, or failing that its name or its key."""
    frame, node = placeholder.site[:2]
    for found in frame.definitions.values():
        if found.variable and placeholder_in(found.value) is placeholder:
            return found.variable.name.lstrip("_") or "fed"
    label = _label_of(placeholder, frame.module.syntax.parents[node])
    return label if isinstance(label, str) and label.isidentifier() else "fed"


def _label_of(placeholder: Placeholder, parent: ast.AST) -> object:
    """Its key in a dict, its `name`, or the keyword under which it is passed."""
    label = placeholder.arguments["name"].node if "name" in placeholder.arguments else None
    if isinstance(parent, ast.Dict) and placeholder.site.node in parent.values:
        label = parent.keys[parent.values.index(placeholder.site.node)]
    if isinstance(label, ast.Constant):
        return label.value
    return parent.arg if isinstance(parent, ast.keyword) else None
