"""With no threads to stop, a request to stop matters only if it ends a loop, or carries an error to `join`."""

import ast

from migrate_tfdata.analysis.values import Method, Plumbing, atoms
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts

_PLAIN_LOOP = "end the loop with `break`, and let errors pass"


def keep_stop_requests(builder: Builder) -> None:
    facts, removal = builder.facts, builder.graph.removal
    for statement in removal.statements:
        call = statement.value if isinstance(statement, ast.Expr) else None
        methods = atoms(facts.value(call.func), Method) if isinstance(call, ast.Call) else []
        for method in (
            one
            for one in methods
            if isinstance(one.receiver, Plumbing) and one.receiver.kind in ("threads", "supervisor")
        ):
            assert isinstance(call, ast.Call)
            if method.name not in ("join", "request_stop", "stop"):
                raise facts.refusal(call, f"the coordinator's `{method.name}` has no eager form", _PLAIN_LOOP)
            if method.name != "request_stop":
                continue
            handler, loop = facts.parent(statement), _loop_that_asks(builder, statement)
            if (call.args or call.keywords) and not (
                isinstance(handler, ast.ExceptHandler) and handler.type and handler.body[-1] is statement
            ):
                raise facts.refusal(call, "this hands the coordinator an error to raise later", _PLAIN_LOOP)
            if loop and not _is_last_in(facts, loop, statement):
                raise facts.refusal(call, "this asks a loop to stop later", _PLAIN_LOOP)
            if loop or call.args or call.keywords:
                removal.stop_requests[statement] = loop


def _loop_that_asks(builder: Builder, statement: ast.stmt) -> ast.For | ast.While | None:
    facts = builder.facts
    loop = next((one for one in facts.ancestors(statement) if isinstance(one, (ast.For, ast.While))), None)
    asks = loop and any(facts.is_inside(test, loop) for test in builder.graph.removal.stop_tests)
    return loop if loop and asks and "Coordinator" not in ast.unparse(loop) else None


def _is_last_in(facts: Facts, loop: ast.For | ast.While, statement: ast.stmt) -> bool:
    holders = [
        statement,
        *(one for one in facts.ancestors(statement) if one is not loop and facts.is_inside(one, loop)),
    ]
    is_last = all(facts.block(one)[-1] is one for one in holders if isinstance(one, ast.stmt))
    return is_last and isinstance(loop, ast.While)
