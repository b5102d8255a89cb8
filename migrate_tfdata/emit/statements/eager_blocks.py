"""Put statements in eager scope: in a `with eager():` block, or under `@eager()` if they fill a function."""

import re
from itertools import groupby

import libcst as cst

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.emit.statements.parsing import new_clause
from migrate_tfdata.emit.statements.statement import Statement, comment_texts

_PLAIN_RETURN = re.compile(r"return \w+(, \w+)*")


def add_eager_scopes(draft: Draft, parent: Statement, eager: set[Statement]) -> None:
    """Neighbours share one block. Plain definitions run nothing, so they need none of their own."""
    if _is_all_eager(parent, eager):
        decorator = cst.Decorator(cst.parse_expression(f"{draft.bridge('eager')}()"))
        parent.node = parent.node.with_changes(decorators=[decorator])
        _return_directly(draft, parent)
        return
    body: list[Statement] = []
    for is_eager, group in groupby(parent.body, key=lambda statement: statement in eager):
        statements = list(group)
        if is_eager and not all(map(_is_plain_definition, statements)):
            block = new_clause(f"with {draft.bridge('eager')}():", statements, parent)
            block.leading, statements[0].leading = statements[0].leading, []
            body.append(block)
            continue
        for statement in statements:
            for clause in (statement, *statement.clauses):
                add_eager_scopes(draft, clause, eager)
        body += statements
    parent.set_body(body)


def _is_plain_definition(statement: Statement) -> bool:
    return statement.keyword == "FunctionDef" and not statement.node.decorators


def _is_all_eager(function: Statement, eager: set[Statement]) -> bool:
    """Whether all that a function does is eager. Its docstring and a `return` of names do nothing."""
    if not _is_plain_definition(function) or function.node.asynchronous:
        return False
    work = [statement for statement in function.body if not _does_nothing(statement)]
    if not eager.issuperset(work) or all(map(_is_plain_definition, work)):
        return False
    may_be_generator = any("yield" in statement.code for statement in function.walk())
    return not may_be_generator


def _does_nothing(statement: Statement) -> bool:
    is_text = statement.keyword == "Expr" and isinstance(statement.node.value, cst.SimpleString)
    return is_text or bool(_PLAIN_RETURN.fullmatch(statement.code))


def _return_directly(draft: Draft, function: Statement) -> None:
    """A new variable that would only have carried the result out of a block is not needed."""
    *_, last = function.body
    name = last.code.removeprefix("return ")
    if name not in draft.new_names or not last.preceding or comment_texts([*last.leading, last.trailing]):
        return
    assignment = last.preceding[-1]
    mentions = sum(len(re.findall(rf"\b{name}\b", statement.code)) for statement in function.walk())
    if assignment.code.startswith(f"{name} = ") and mentions == 2:
        result = Statement(cst.Return(assignment.node.value))
        result.trailing = assignment.trailing
        assignment.replace_with([result])
        function.body.remove(last)
