"""A function that returns one record's tensors as an object's attributes returns them as a dict instead.

A dataset can yield a dict, but not an object.
"""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import Dequeue, External, Instance, Tensor, atoms, only
from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.edits.spans import Span

Use = tuple[Frame, ast.AST]


def return_records_as_dicts(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    readers = (one.site.frame.function for one in trace.dequeues if one.site.frame.module in drafts)
    for function in dict.fromkeys(filter(None, readers)):
        records = [only(frame.returned, Instance) for frame in function.frames]
        if function.escapes or not all(one and _members_of(one) <= {"__init__"} for one in records):
            continue
        uses = [
            (frame, node)
            for frame in trace.frames
            for node, value in frame.values.items()
            if any(record in value for record in records)
        ]
        inside = {node for frame, node in uses if frame.function is function}
        outside = [use for use in uses if use[0].function is not function and not _is_constructor(use[0])]
        creation = _creation(function.frames[0], inside)
        fields = list(_fields_read(outside))
        if creation and fields and all(field and frame.module in drafts for frame, field in fields):
            read = [(drafts[frame.module], field) for frame, field in dict.fromkeys(fields) if field]
            _rewrite(drafts[function.closure.module], function.frames[0], creation, inside, read)


def _members_of(record: Instance) -> set[str]:
    lineage = record.cls.lineage()
    foreign = {base.dotted for cls in lineage for base in atoms(cls.bases, External)} - {"builtins.object"}
    return foreign | {name for cls in lineage if cls.frame for name in cls.frame.scope.bindings}


def _is_constructor(frame: Frame) -> bool:
    return getattr(frame.scope.node, "name", "") == "__init__"


def _creation(frame: Frame, uses: set[ast.AST]) -> ast.Assign | None:
    """The statement `record = Record()`, if all that follows is to set its fields and return it."""
    parents = frame.module.syntax.parents
    calls = [node for node in uses if isinstance(node, ast.Call)]
    creation = parents[calls[0]] if len(calls) == 1 else None
    if not (isinstance(creation, ast.Assign) and creation in frame.body and len(creation.targets) == 1):
        return None
    name = ast.unparse(creation.targets[0])
    mentions = [node for node in ast.walk(frame.scope.node) if getattr(node, "id", None) == name]
    users = [parents[node] for node in mentions if node is not creation.targets[0]]
    is_set_here = all(
        found and all(one.site.frame is frame for one in found)
        for user in users
        if isinstance(user, ast.Attribute) and isinstance(user.ctx, ast.Load)
        for found in [frame.reaching.get(user, ())]
    )
    is_plain = all(isinstance(user, ast.Attribute) or user is frame.body[-1] for user in users)
    return creation if is_set_here and is_plain and uses <= {*mentions, calls[0]} else None


def _fields_read(uses: list[Use]) -> Iterator[tuple[Frame, ast.Attribute | None]]:
    """None for a use that is more than naming the record or reading one of the tensors that it was given."""
    for frame, node in uses:
        parent = frame.module.syntax.parents[node]
        if isinstance(parent, ast.Assign) and all(isinstance(target, ast.Name) for target in parent.targets):
            continue
        value = frame.values.get(parent, ())
        is_tensor = value and all(isinstance(one, Tensor) and atoms(one.sources, Dequeue) for one in value)
        is_read = isinstance(parent, ast.Attribute) and isinstance(parent.ctx, ast.Load) and is_tensor
        is_only_record = len(atoms(frame.values[node], Instance)) == len(frame.values[node]) == 1
        yield frame, parent if isinstance(parent, ast.Attribute) and is_read and is_only_record else None


def _rewrite(
    draft: Draft,
    frame: Frame,
    creation: ast.Assign,
    uses: set[ast.AST],
    read: list[tuple[Draft, ast.Attribute]],
) -> None:
    record, names = ast.unparse(creation.targets[0]), dict[str, str]()
    users = sorted((draft.syntax.parents[node] for node in uses), key=draft.text.span)
    for user in users:
        if isinstance(user, ast.Attribute):
            taken = frame.scope.names() | set(names.values())
            names.setdefault(user.attr, unused_name([user.attr, f"{record}_{user.attr}"], taken))
            draft.edits.append(draft.text.edit(user, names[user.attr]))
    wanted = {field.attr for _, field in read}
    items = ", ".join(f"{draft.literal(field)}: {name}" for field, name in names.items() if field in wanted)
    draft.edits.append(draft.text.edit(frame.body[-1], f"return {{{items}}}"))
    draft.new_names.update(names.values())
    for user_draft, field in dict.fromkeys(read):
        span = user_draft.text.span(field)
        after_owner = Span(user_draft.text.with_parentheses(field.value, span.start - 1).end, span.end)
        user_draft.edits.append(user_draft.text.edit(after_owner, f"[{user_draft.literal(field.attr)}]"))
    # A constructor may do something, so only the making of an empty object goes.
    if not any(map(_members_of, atoms(frame.returned, Instance))):
        draft.restructuring.removed.add(creation)
        cls = ast.unparse(getattr(creation.value, "func", creation))
        is_used_once = sum(getattr(node, "id", None) == cls for node in ast.walk(frame.scope.node)) == 1
        local = (node for node in frame.body if isinstance(node, ast.ClassDef) and node.name == cls)
        draft.restructuring.removed.update(local if is_used_once else ())
