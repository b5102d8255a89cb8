"""Each session of a module becomes a `Model`.

with tf.Session() as sess:                        ->  with Model() as model:
    sess.run(tf.global_variables_initializer())   ->      model.initialize()
"""

import ast

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.values import Session
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.names import is_visible_elsewhere, variable_reads
from migrate_tfdata.findings import Code
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import api_name

_INITIALIZERS = ("global_variables_initializer", "initialize_all_variables")
_WHY = "a model runs this graph now, one step at a time"


def write_models(draft: Draft) -> None:
    """This covers every session, whether or not the analysis followed it."""
    module = draft.module
    for scope, read, dotted in imported_reads(draft.syntax.scopes):
        api = api_name(module.modules.outside_name(module, dotted) or "")
        if not (api and read.call):
            continue
        if api.name in curated.SESSIONS:
            draft.edits.append(draft.text.edit(read.node, draft.bridge("Model")))
            if api.name == "InteractiveSession":
                _add_last_argument(draft, read.call, "default=True")
            draft.explain(read.call, Code.MODEL_STEP, _WHY)
            _rename_session(draft, scope, read.call)
        elif api.name in _INITIALIZERS:
            _initialize(draft, read.call)


def _add_last_argument(draft: Draft, call: ast.Call, code: str) -> None:
    text = draft.text
    if spans := list(text.arguments(call).values()):
        draft.edits.append(text.edit(spans[-1], spans[-1], f", {code}"))
    else:
        end = text.span(call).end
        draft.edits.append(text.edit(Span(end - 1, end), f"{code})"))


def _rename_session(draft: Draft, scope: Scope, call: ast.Call) -> None:
    match draft.syntax.parents[call]:
        case ast.withitem(optional_vars=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name), *_]):
            if scope not in draft.renamed_sessions and _can_be_called_model(draft, scope, name):
                draft.renamed_sessions[scope] = name
                for node in (*scope.bindings.get(name, []), *variable_reads(scope, name)):
                    draft.edits.append(draft.text.edit(node, "model"))
                    draft.explanations.setdefault((node, Code.MODEL_STEP), _WHY)


def _can_be_called_model(draft: Draft, scope: Scope, name: str) -> bool:
    if not name.startswith("sess") or "model" in scope.names():
        return False
    is_notebook = draft.module.path.suffix != ".py"
    if is_notebook or is_visible_elsewhere(draft.module, scope, name):
        return False
    # One name for the session reads better than two, and parameters keep theirs.
    namesakes = (node for other in scope.module.walk() for node in other.bindings.get(name, ()))
    is_passed_on = any(isinstance(node, ast.arg) for node in namesakes)
    return not is_passed_on and all(isinstance(node, ast.Name) for node in scope.bindings.get(name, []))


def _initialize(draft: Draft, initializer: ast.Call) -> None:
    match run := draft.syntax.parents[initializer]:
        case ast.Call(func=ast.Attribute(value=session, attr="run"), args=[_], keywords=[]):
            if _becomes_a_model(draft, session) and isinstance(draft.syntax.parents[run], ast.Expr):
                draft.edits.append(draft.text.edit(run, session, ".initialize()"))
                draft.explain(run, Code.MODEL_STEP, "the model initializes its own variables")


def _becomes_a_model(draft: Draft, session: ast.expr) -> bool:
    value = draft.values.get(session, ())
    return bool(value) and all(isinstance(atom, Session) and atom.kind in curated.SESSIONS for atom in value)
