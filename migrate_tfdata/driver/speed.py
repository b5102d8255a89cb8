"""Move parsing after batching, in the code as the migration leaves it.

That code is analysed afresh, so the result is the same whether a user optimizes now or in a later run.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.focus import Focus, routine_of
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.machine import TooComplexError
from migrate_tfdata.analysis.modules import Module, Modules
from migrate_tfdata.analysis.survey.focus import with_callers
from migrate_tfdata.analysis.survey.parsers import importers_of, parsing_routines
from migrate_tfdata.driver.checking import ProgramCheck
from migrate_tfdata.edits.alignment import realign
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lines import line_map
from migrate_tfdata.emit.finishing.chains import break_long_chains
from migrate_tfdata.emit.module import edited_text
from migrate_tfdata.files.source import Source
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.rules.speed.errors import SKIPS_BAD_RECORDS, may_catch_parse_errors
from migrate_tfdata.rules.speed.moves import Move, provable_moves
from migrate_tfdata.rules.speed.reorder import can_be_written, reorder
from migrate_tfdata.rules.speed.sharing import compatible

_DONE = "parsing a batch at once is several times faster"
_ADVICE = (
    "this can parse a batch at once, which is several times faster; `--optimize` moves it after the batching"
)


class SpeedUp(NamedTuple):
    """The texts belong together. Without `--optimize` there are none, and the findings are notes."""

    texts: dict[Module, str]
    findings: list[Finding]


def speed_up(
    parser: Module, members: list[Module], migrated: Mapping[Module, str], writable: Collection[Module]
) -> SpeedUp:
    """For the parsing in one module. `migrated` has the new text of the members that change."""
    try:
        return _speed_up(parser, members, migrated, writable)
    except (TooComplexError, RecursionError):
        return SpeedUp({}, [])
    except Exception as error:
        # The migration does not depend on this, and advice that was not asked for must not fail the run.
        if not parser.modules.options.optimize:
            return SpeedUp({}, [])
        message = f"not optimized: a bug in migrate-tfdata stopped it ({type(error).__name__})"
        return SpeedUp({}, [Finding(parser.path, 1, 1, Code.INTERNAL_ERROR, message)])


def _speed_up(
    parser: Module, members: list[Module], migrated: Mapping[Module, str], writable: Collection[Module]
) -> SpeedUp:
    project = parser.modules
    copies = dict(zip(members, _as_migrated(members, migrated), strict=True))
    draft_of = cache(_draft)
    moves = _moves(copies[parser], copies, {copies[one] for one in members if one in writable}, draft_of)
    code, message = (
        (Code.PARSE_AFTER_BATCH, _DONE) if project.options.optimize else (Code.CAN_BE_FASTER, _ADVICE)
    )
    findings = [_finding(move, project, code, message) for move in moves]
    if not project.options.optimize:
        return SpeedUp({}, findings)
    texts = _rewritten(moves, draft_of)
    if not texts:
        return SpeedUp({}, [])
    return SpeedUp({one: texts[copy] for one, copy in copies.items() if copy in texts}, findings)


def _draft(module: Module) -> Draft:
    draft = Draft(module)
    draft.needs_shim = module.is_on_shim
    return draft


def _as_migrated(members: list[Module], migrated: Mapping[Module, str]) -> list[Module]:
    project = members[0].modules
    sources = {one.path: Source(one.path, b"", migrated[one]) for one in members if one in migrated}
    view = Modules(project.root, lambda path: sources.get(path) or project.read(path), project.options)
    for member in members:
        copy = view.add(member.path, member.summary)
        if member in migrated:
            copy.summary = copy.syntax.summary()
    decide_dialects(view, None)
    return list(view)


def _moves(
    parser: Module,
    copies: dict[Module, Module],
    writable: Collection[Module],
    draft_of: Callable[[Module], Draft],
) -> list[Move]:
    members, originals = list(copies.values()), {copy: one for one, copy in copies.items()}
    followed = with_callers(members, parsing_routines(parser))
    if not followed or _mentions(members, SKIPS_BAD_RECORDS):
        return []

    def users(home: Module, name: str) -> list[Module] | None:
        found = [one for one in importers_of(originals[home]) if _may_use(one, name)]
        return (
            [home, *(copies[one] for one in found if copies[one] is not home)]
            if copies.keys() >= set(found)
            else None
        )

    def is_allowed(move: Move) -> bool:
        draft, edited = draft_of(move.module), (one for one, edits in move.proof.edits.items() if edits)
        homes = {move.module, *(function.closure.module for function in edited)}
        is_on = all(draft.allows(stage.site.node, Code.PARSE_AFTER_BATCH) for stage in move.route.maps)
        has_all_callers = routine_of(move.module, move.call) in followed
        return is_on and has_all_callers and homes.issubset(writable) and can_be_written(draft, move.route)

    trace = interpret(members[0].modules, members, Focus(followed=followed))
    moves = compatible(list(filter(is_allowed, provable_moves(trace, draft_of))), trace, users)
    return moves if moves and not may_catch_parse_errors(trace) else []


def _mentions(modules: Iterable[Module], names: Collection[str]) -> bool:
    return any(not one.mentions.isdisjoint(names) for module in modules for one in module.summary.routines)


def _may_use(module: Module, name: str) -> bool:
    is_defined = any(routine.name == name for routine in module.summary.routines)
    is_imported = any(imported.endswith(f".{name}") for imported in module.summary.imports)
    return is_defined or is_imported or _mentions([module], [name])


def _rewritten(moves: list[Move], draft_of: Callable[[Module], Draft]) -> dict[Module, str]:
    """Empty if any new text fails its check."""
    drafts = {move.module: draft_of(move.module) for move in moves}
    for function, edits in (pair for move in moves for pair in move.proof.edits.items() if pair[1]):
        draft = drafts.setdefault(function.closure.module, draft_of(function.closure.module))
        draft.edits += [edit for edit in edits if edit not in draft.edits]
    for draft in drafts.values():
        realign(draft)
    for move in moves:
        reorder(drafts[move.module], move.route)
    texts = {module: break_long_chains(draft, edited_text(draft)) for module, draft in drafts.items()}
    return {} if texts and _fails_check(texts) else texts


def _fails_check(texts: dict[Module, str]) -> bool:
    members = list(next(iter(texts)).modules)
    check = ProgramCheck(members, {module: module.syntax.source.text for module in members})
    return bool(check.flaws(texts, ()))


def _finding(move: Move, project: Modules, code: Code, message: str) -> Finding:
    """At the mapped function, in the file as it was before the run."""
    path, new = move.module.path, move.module.syntax.source.text
    old, function = project.read(path).text, move.route.maps[0].arguments["map_func"].node or move.call
    near = line_map(new, old)[function.lineno] if new != old else function.lineno
    start = (ast.get_source_segment(new, function) or "").partition("(")[0].partition("\n")[0]
    pattern = re.compile(rf"(?<![\w.])(?<!def ){re.escape(start)}(?!\w)")
    lines = enumerate(old.split("\n"), 1)
    places = [(number, found.start() + 1) for number, line in lines if (found := pattern.search(line))]
    line, column = min(places, key=lambda place: abs(place[0] - near), default=(near, 1))
    return Finding(path, line, column, code, message)
