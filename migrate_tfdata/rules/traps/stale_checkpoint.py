"""`take(n)` shrinks a vocabulary, and a checkpoint that is restored automatically no longer fits."""

import ast
import re
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import Const, Dataset, atoms, leaves, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code

_VOCABULARY_BUILDERS = ("adapt", "build_from_corpus", "fit_on_texts")
_FOLDER_ARGUMENTS = {"CheckpointManager": 1, "latest_checkpoint": 0}


def stale_checkpoint(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    sources = list(_vocabulary_sources(trace))
    takes = [stage for last in sources for stage in last.upstream() if stage.op == "take"]
    if not takes:
        return
    sizes = {
        next((one.arguments["first"].value for one in last.upstream() if one in takes), None)
        for last in sources
    }
    varies = len(sizes) > 1 or any(size and len(size) > 1 for size in sizes)
    folders = list(_folders(trace))
    if not (varies or any(_has_checkpoint(*folder) for folder in folders)):
        return
    counts = {name for stage in takes for name in _names(stage.arguments["first"].node)}
    if folders and all(_depends_on_size(*folder, counts) for folder in folders):
        return
    for frame, call in _calls(trace):
        is_restore = _called(call) in ("restore", "load_weights") and "latest" in _with_definitions(
            frame, call
        )
        if frame.module in drafts and (is_restore or _called(call) == "restore_or_initialize"):
            message = (
                "this restores whichever checkpoint is there, though `take` on line "
                f"{getattr(takes[0].site.node, 'end_lineno', 1)} "
                "decides the size of the vocabulary; use a new checkpoint folder for each size"
            )
            drafts[frame.module].report(call, Code.STALE_CHECKPOINT, message)


def _calls(trace: Trace) -> Iterator[tuple[Frame, ast.Call]]:
    return ((frame, node) for frame in trace.frames for node in frame.values if isinstance(node, ast.Call))


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _vocabulary_sources(trace: Trace) -> Iterator[Dataset]:
    for frame, call in _calls(trace):
        if _called(call) in _VOCABULARY_BUILDERS:
            yield from (stage for node in ast.walk(call) for stage in _outermost(frame, node))
    for site, dataset in trace.eager_loops:
        statement = site.frame.module.syntax.statement_of(site.node)
        words = ast.unparse(statement) + getattr(site.frame.scope.node, "name", "")
        if "vocab" in words.lower() and "print" not in words.partition("\n")[0]:
            yield dataset


def _outermost(frame: Frame, node: ast.AST) -> list[Dataset]:
    is_continued = isinstance(frame.module.syntax.parents.get(node), ast.Attribute)
    return [] if is_continued else atoms(leaves(frame.values.get(node, ())), Dataset)


def _with_definitions(frame: Frame, call: ast.expr) -> str:
    found = (one.site for node in ast.walk(call) for one in frame.reaching.get(node, ()))
    statements = (
        site.frame.module.syntax.statement_of(site.node) for site in found if isinstance(site.node, ast.Name)
    )
    return " ".join(map(ast.unparse, [call, *(one for one in statements if isinstance(one, ast.Assign))]))


def _folders(trace: Trace) -> Iterator[tuple[Frame, ast.expr]]:
    for frame, call in _calls(trace):
        if (index := _FOLDER_ARGUMENTS.get(_called(call))) is not None:
            named = [
                keyword.value for keyword in call.keywords if keyword.arg in ("directory", "checkpoint_dir")
            ]
            yield from ((frame, node) for node in [*call.args[index : index + 1], *named])


def _names(node: ast.AST | None) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", ast.unparse(node))) if node else set()


def _depends_on_size(frame: Frame, folder: ast.expr, counts: set[str]) -> bool:
    words = re.findall(r"\w+", _with_definitions(frame, folder))
    is_computed = only(frame.values[folder], Const) is None
    return is_computed and any(word in counts or "vocab" in word.lower() for word in words)


def _has_checkpoint(frame: Frame, node: ast.expr) -> bool:
    folder = getattr(only(frame.values[node], Const), "value", None)
    homes = (frame.module.path.parent, frame.module.modules.root)
    return (
        isinstance(folder, str)
        and "\0" not in folder
        and any((home / folder / "checkpoint").is_file() for home in homes)
    )
