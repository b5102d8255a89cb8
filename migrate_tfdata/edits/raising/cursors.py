"""Do without a cursor where one loop is its only reader, and spell the markers that are left."""

import ast
import re
from dataclasses import dataclass

from migrate_tfdata.edits.draft import Draft, PullFacts
from migrate_tfdata.edits.raising.liveness import (
    DEFINITIONS,
    LOOPS,
    bound_in,
    inside,
    is_read_after,
    is_seen_elsewhere,
    names_in,
    reads,
    scope_of,
    writes,
)
from migrate_tfdata.edits.raising.markers import cursor_of, marker_of, pulls_in, starts_in
from migrate_tfdata.edits.spans import Edit, Text, enclosed, items_of
from migrate_tfdata.emit.tree import Statement

_LONGEST_HEADER = 88


@dataclass
class RaisedLoop:
    """A `for` loop whose header is still to be written."""

    loop: Statement
    pull: Statement
    counting: ast.Call | None = None
    """The `range(...)` or `count(...)` that the loop went over."""
    counter: str | None = None


def started(statement: Statement) -> tuple[str, str] | None:
    """The cursor and the dataset of `cursor = __start__(dataset)`."""
    tree = statement.tree
    if (
        isinstance(tree, ast.Assign)
        and isinstance(tree.value, ast.Call)
        and starts_in(tree.value)[:1] == [tree.value]
    ):
        return ast.unparse(tree.targets[0]), Text(statement.code)[tree.value.args[0]]
    return None


def only_start(loop: Statement, cursor: str, pull: Statement) -> Statement | None:
    """The start of a pass that this loop alone reads, if starting it at the loop comes to the same."""
    passed: list[Statement] = []
    for outer in (loop, *loop.ancestors()):
        if outer is not loop and (
            outer.keyword in (*DEFINITIONS, "Module") or outer.keyword in LOOPS or outer.is_clause
        ):
            return None
        passed += [outer] if outer is not loop else []
        for statement in reversed(outer.preceding):
            if (parts := started(statement)) and parts[0] == cursor:
                others = [inner for inner in inside([*loop.body, *loop.clauses]) if inner is not pull]
                is_used = any(cursor in reads(inner) | writes(inner) for inner in passed + others)
                needs = names_in(ast.parse(enclosed(parts[1])))
                is_changed = any(needs & writes(inner) for inner in passed) or (
                    ("(" in parts[1] or "." in parts[1])
                    and not all(_is_harmless(inner, needs) for inner in passed)
                )
                return (
                    None
                    if is_used
                    or is_changed
                    or is_read_after(loop, cursor)
                    or _is_read_otherwise(loop, statement, cursor)
                    else statement
                )
            passed += statement.walk()
    return None


def _is_read_otherwise(loop: Statement, start: Statement, cursor: str) -> bool:
    """By a branch that is taken instead of the loop."""
    between = [outer for outer in loop.ancestors() if outer not in start.ancestors()]
    return any(cursor in reads(inner) for outer in between for inner in inside(outer.clauses))


def _is_harmless(statement: Statement, needs: frozenset[str]) -> bool:
    """Whether a statement surely leaves alone the objects that these names hold."""
    calls = [ast.unparse(node.func) for node in ast.walk(statement.tree) if isinstance(node, ast.Call)]
    return all(call in ("print", "len") or call.endswith((".format", ".time")) for call in calls) and (
        isinstance(statement.tree, ast.Expr) or not needs & reads(statement)
    )


def finish_loop(draft: Draft, raised: RaisedLoop) -> None:
    loop, pull = raised.loop, raised.pull
    call = pulls_in(pull.tree)[0]
    facts, source = draft.pulls[marker_of(call)], cursor_of(call)
    conversion, is_dataset = facts.conversion, False
    if (start := only_start(loop, source, pull)) and (parts := started(start)):
        source, is_dataset = _inlined(draft, start, parts[1], loop), True
        start.remove()
    counting, counter = raised.counting, raised.counter
    is_range = counting is not None and ast.unparse(counting.func).endswith("range")
    takes = (
        is_range
        and is_dataset
        and counting is not None
        and len(counting.args) == 1
        and not _may_be_negative(loop, counting.args[0])
    )
    if takes and counting:
        source = f"{enclosed(source)}.take({ast.unparse(counting.args[0])})"
    if is_dataset and facts.can_use_numpy_iterator:
        source, conversion = f"{enclosed(source)}.as_numpy_iterator()", "{}"

    target = _take_target(pull, call, facts, conversion)
    if counting and is_range and not takes:
        target, source = f"{counter or '_'}, {_grouped(target)}", f"zip({ast.unparse(counting)}, {source})"
    elif counting and counter:
        pairing = (
            "zip(" + ast.unparse(counting) + ", {})"
            if len(counting.args) > 1 or counting.keywords
            else "enumerate({}" + "".join(f", {ast.unparse(a)}" for a in counting.args if not is_range) + ")"
        )
        target, source = f"{counter}, {_grouped(target)}", pairing.replace("{}", source, 1)
    loop.set_code(f"for {target} in {source}:")


def _may_be_negative(loop: Statement, count: ast.expr) -> bool:
    """`take(-1)` takes everything, where `range(-1)` is empty. This looks for a minus where it is set."""
    *_, root = loop.ancestors()
    words = set(re.findall(r"\w+", " ".join(names_in(count))))
    setters = (one.tree for one in root.walk() if one.parent and words & _set_by(one))
    nodes = (node for tree in (count, *setters) for node in ast.walk(tree))
    return any(isinstance(node, (ast.Sub, ast.USub)) for node in nodes)


def _set_by(statement: Statement) -> set[str]:
    """Variables, parameters and flags."""
    is_flag = re.search(r"add_argument|DEFINE_", statement.code) or statement.keyword == "FunctionDef"
    return set(re.findall(r"\w+", statement.code if is_flag else " ".join(writes(statement))))


def _grouped(target: str) -> str:
    """`(a, b), c` starts with a parenthesis that is not its own."""
    is_one = len(items_of(f"[{target}]") or ()) == 1 and not target.endswith(",")
    return target if is_one else f"({target})"


def _take_target(pull: Statement, call: ast.Call, facts: PullFacts, conversion: str) -> str:
    """Take the pull out of its statement, and return what the loop is to bind instead."""
    tree, text = pull.tree, Text(pull.code)
    is_assignment = isinstance(tree, ast.Assign) and tree.value is call and len(tree.targets) == 1
    if conversion == "{}" and (
        is_assignment or (getattr(tree, "value", None) is call and isinstance(tree, ast.Expr))
    ):
        target = text[tree.targets[0]] if isinstance(tree, ast.Assign) else "_"
        if pull.trailing.comment and pull.parent and not pull.parent.trailing.comment:
            pull.parent.trailing, pull.trailing = pull.trailing, type(pull.trailing)()
        pull.remove()
        return target
    pull.set_code(text.render([text.edit(call, conversion.replace("{}", facts.name))]))
    return facts.name


def _inlined(draft: Draft, start: Statement, dataset: str, user: Statement) -> str:
    """The expression of a dataset that got its variable from us, if that is short and used only here."""
    if (
        dataset not in draft.new_names
        or not start.preceding
        or (user is not start and start.following[:1] != [user])
    ):
        return dataset
    previous = start.preceding[-1]
    uses = sum(dataset in reads(inner) for inner in inside(scope_of(start).body))
    code = previous.code.removeprefix(f"{dataset} = ")
    depth = len(list(user.ancestors())) * len(draft.indent_unit.expandtabs(4))
    if (
        code == previous.code
        or uses > 1
        or previous.trailing.comment
        or "\n" in code
        or len(code) + depth > _LONGEST_HEADER - 40
        or is_seen_elsewhere(start, dataset)
    ):
        return dataset
    previous.remove()
    return code


def remove_unread_starts(root: Statement) -> None:
    for statement in list(root.walk()):
        if (parts := started(statement)) and "(" not in parts[1] and not is_read_after(statement, parts[0]):
            statement.remove()


def spell_markers(draft: Draft, root: Statement) -> None:
    statements = [
        statement for statement in root.walk() if pulls_in(statement.tree) or starts_in(statement.tree)
    ]
    numpy_cursors = {key for statement in statements if (key := _numpy_cursor(draft, statement))}
    for statement in statements:
        if parts := started(statement):
            statement.set_code(
                statement.code.replace(
                    f"({parts[1]})", f"({_inlined(draft, statement, parts[1], statement)})"
                )
            )
        text = Text(statement.code)
        edits: list[Edit] = []
        for call in starts_in(statement.tree):
            dataset = enclosed(text[call.args[0]])
            if parts and (scope_of(statement), parts[0]) in numpy_cursors:
                edits.append(text.edit(call, f"{dataset}.as_numpy_iterator()"))
            else:
                edits.append(
                    text.edit(call, "iter(", call.args[0], ")")
                    if _is_builtin(statement, "iter")
                    else text.edit(call, f"{dataset}.__iter__()")
                )
        for call in pulls_in(statement.tree):
            cursor = cursor_of(call)
            is_numpy = (scope_of(statement), cursor) in numpy_cursors
            facts = draft.pulls[marker_of(call)]
            # Only `get_next` ends the data with the error that a handler expects.
            can_use_next = not facts.end_is_caught and _is_builtin(statement, "next")
            pull = f"next({cursor})" if can_use_next else f"{cursor}.get_next()"
            edits.append(text.edit(call, pull if is_numpy else facts.conversion.replace("{}", pull)))
        code = text.render(edits)
        statement.set_code(code)


def _is_builtin(statement: Statement, name: str) -> bool:
    *_, root = statement.ancestors()
    return not any(name in bound_in(inner.tree) for inner in root.walk())


def _numpy_cursor(draft: Draft, statement: Statement) -> tuple[Statement, str] | None:
    """A cursor can yield NumPy values itself, if each reader wants them and nothing catches its end."""
    parts, scope = started(statement), scope_of(statement)
    if not parts or is_seen_elsewhere(statement, parts[0]) or not _is_builtin(statement, "next"):
        return None
    for inner in inside(scope.body):
        if scope_of(inner) is scope:
            pulls = [call for call in pulls_in(inner.tree) if cursor_of(call) == parts[0]]
            names = (node for node in ast.walk(inner.tree) if isinstance(node, ast.Name))
            mentions = sum(name.id == parts[0] and isinstance(name.ctx, ast.Load) for name in names)
            facts = [draft.pulls[marker_of(call)] for call in pulls]
            is_idle = isinstance(inner.tree, ast.Expr) and inner.tree.value in pulls
            if mentions > len(pulls) or any(
                fact.end_is_caught or not (fact.can_use_numpy_iterator or is_idle) for fact in facts
            ):
                return None
    return scope, parts[0]
