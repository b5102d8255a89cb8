"""Find each statement of the old program in the new one: as it was, or else by what it does."""

import ast
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from itertools import dropwhile, islice, product
from pathlib import Path

from migrate_tfdata.check.flaw import Flaw, Loss
from migrate_tfdata.check.losses.comments import lost_comments
from migrate_tfdata.check.losses.deeds import deeds_of, leaves_at_the_end, operation
from migrate_tfdata.check.losses.duties import Duties
from migrate_tfdata.check.losses.elements import stale_tensors
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.plumbing_names import DATASET_METHODS, SESSIONS
from migrate_tfdata.check.losses.rewrite import Rewrite, Side
from migrate_tfdata.check.scopes import FUNCTIONS, last_name
from migrate_tfdata.check.steps import Step, word_of
from migrate_tfdata.trees import walk

# New code is full of these, so they say nothing about what became of another call.
_NEW_PLUMBING = frozenset(
    """Feeder Model apply as_numpy_iterator batches eager fed fresh get_next graph_iterator inputs iter list
    map_structure next numpy run step to_numpy traced tuple zip""".split()  # noqa: SIM905
)
# The graph needs these, whatever the pipeline is given.
_OF_THE_GRAPH = SESSIONS | {"set_random_seed"}
_LONGEST_QUOTE = 60
_MOST_OFFERS = 32
# Statements that share this much of their words are paired first, so that no other takes their deeds.
_ALIKE = 0.6
_Place = tuple[Path, str] | None
"""A routine of a file, or None for the whole program."""


def lost_code(rewrite: Rewrite, edited: Collection[Path]) -> Iterator[Flaw]:
    changed, added = _differences(rewrite)
    plumbing = Plumbing(rewrite)
    duties = Duties(rewrite, plumbing, added)
    if changed:
        yield from stale_tensors(rewrite, plumbing)
        unmet = [(step, duty) for step in changed for duty in duties.of(step)]
        yield from _lost_statements(rewrite, unmet, added)
    old_texts, new_texts = rewrite.old.version.texts, rewrite.new.version.texts
    for path in edited:
        removed = (step for step in changed if step.path == path and duties.is_plumbing(step))
        yield from lost_comments(path, old_texts[path], new_texts[path], removed)


def _lost_statements(rewrite: Rewrite, unmet: list[tuple[Step, str]], added: list[Step]) -> Iterator[Loss]:
    ledger = _Ledger(rewrite.new, added)
    for least_likeness, has_moved in product((_ALIKE, 0), (False, True)):
        unmet = [
            (step, duty) for step, duty in unmet if not ledger.take(step, duty, has_moved, least_likeness)
        ]
    for has_moved in (False, True):
        unmet = [
            (step, duty)
            for step, duty in unmet
            if not ledger.take_renamed(rewrite.old, step, duty, has_moved)
        ]
    for step in dict(unmet):
        code = rewrite.old.version.texts[step.path].split("\n")[step.line - 1].strip()
        quoted = code if len(code) <= _LONGEST_QUOTE else f"{code[:_LONGEST_QUOTE]}..."
        yield Loss(step.path, step.line, f"`{quoted}` would be lost")


def _differences(rewrite: Rewrite) -> tuple[list[Step], list[Step]]:
    """The old steps that the new code does not have word for word, and the other way round."""
    old, new = rewrite.old, rewrite.new
    unmatched: dict[object, list[Step]] = {}
    for step in reversed(new.steps):
        unmatched.setdefault(_spelling(rewrite, new, step), []).append(step)
    changed, matched = [], set()
    for step in old.steps:
        # In eager code the same words take an element each time, and so stand for a run.
        has_new_meaning = "get_next" in step.words and new.has_eager_iterators(step.path)
        if not has_new_meaning and (twins := unmatched.get(_spelling(rewrite, old, step))):
            matched.add(twins.pop())
        else:
            changed.append(step)
    return changed, [step for step in new.steps if step not in matched]


def _spelling(rewrite: Rewrite, side: Side, step: Step) -> object:
    node = step.node
    words = [node.name] if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else []
    words += map(ast.dump, [node] if isinstance(node, (ast.Global, ast.Nonlocal)) else step.header)
    for name in rewrite.sessions & step.words:
        words = [word.replace(f"Name(id={name!r},", "Session(") for word in words]
    if isinstance(node, ast.Break) and step.parent and "should_stop" in step.parent.words:
        words.append("should_stop")  # This one may go, and must not be taken for another.
    return step.path, step.routine, type(node), leaves_at_the_end(side, step), *words


def _own_words(side: Side, step: Step) -> frozenset[str]:
    """Without the names of libraries."""
    named = side.version.library_nodes(step.path).intersection(step.nodes)
    return step.words.difference(map(last_name, named))


class _Ledger:
    """The deeds of the new steps. Each meets one duty, so that no loss can hide behind another."""

    def __init__(self, side: Side, steps: list[Step]) -> None:
        self._side, self._own_words = side, cache(_own_words)
        self._unused = {step: Counter(deeds_of(side, step)) for step in steps}
        self._doers: dict[_Place, dict[str, OrderedDict[Step, None]]] = {}
        for step, deeds in self._unused.items():
            for deed, has_moved in product(deeds, (False, True)):
                self._deeds_near(step, has_moved).setdefault(deed, OrderedDict())[step] = None

    def _deeds_near(self, step: Step, has_moved: bool) -> dict[str, OrderedDict[Step, None]]:
        return self._doers.setdefault(None if has_moved else (step.path, step.routine), {})

    def take(self, old: Step, duty: str, has_moved: bool, least_likeness: float) -> bool:
        doers = self._deeds_near(old, has_moved).get(duty, ())
        fitting = _first_fitting(doers, lambda new: duty != "if" or bool(old.words & new.words))
        best = max(fitting, key=lambda new: _likeness(old, new), default=None)
        if best is None or _likeness(old, best)[0] < least_likeness:
            return False
        self._use(best, duty)
        return True

    def take_renamed(self, side: Side, old: Step, duty: str, has_moved: bool) -> bool:
        """A function or a method of a library may have another name now."""
        calls = (node for node in old.nodes if isinstance(node, ast.Call) and operation(side, node) == duty)
        call = next(calls, None)
        if call is None:
            return False
        if call.func not in side.outside_names and last_name(call.func) in {"print", *side.functions}:
            return False
        offers = []
        for deed, doers in self._deeds_near(old, has_moved).items():
            kind, _, name = deed.partition(" ")
            if kind == "call" and name and name not in _NEW_PLUMBING and name not in self._side.functions:
                fits = partial(self._may_stand_for, name=name, side=side, old=old, call=call)
                offers += [(new, deed) for new in _first_fitting(doers, fits)]
        if offers:
            self._use(*max(offers, key=lambda offer: _likeness(old, offer[0])))
        return bool(offers)

    def _may_stand_for(self, new: Step, name: str, side: Side, old: Step, call: ast.Call) -> bool:
        old_name, words, new_words = (
            last_name(call.func),
            self._own_words(side, old),
            self._own_words(self._side, new),
        )
        is_function = call.func in side.outside_names
        if not is_function and old_name in DATASET_METHODS:
            # `to_dense` pads a batch that is parsed at once.
            is_padded = (old_name, name) == ("padded_batch", "batch") and any(
                "to_dense" in step.words for step in self._side.steps
            )
            return old_name in name or is_padded
        if not is_function and old_name in new_words:
            return False  # The method is still there under its own name, for another statement.
        if old_name in _OF_THE_GRAPH and self._side.version.is_on_shim(new.path):
            return False
        callee = call.func.value if isinstance(call.func, ast.Subscript) else call.func
        package = side.outside_names.get(callee, "").partition(".")[0]
        is_of_numpy = old_name == "tostring" or package in ("numpy", "scipy")
        if is_of_numpy and _are_in_one_routine(old, new) and words & new_words:
            return True
        is_alike = 2 * len(words & new_words) >= len(words) if words else not new_words
        if is_alike and type(new.node) is type(old.node):
            return True
        arguments = set(map(word_of, walk(call))) & words - {old_name}
        # In an outlined function, a tensor among the arguments may have another name.
        return is_function and 0 < len(arguments) <= 2 * len(arguments & new_words)

    def _use(self, new: Step, deed: str) -> None:
        self._unused[new][deed] -= 1
        if not self._unused[new][deed]:
            for has_moved in (False, True):
                del self._deeds_near(new, has_moved)[deed][new]


def _first_fitting(steps: Iterable[Step], fits: Callable[[Step], bool]) -> Iterator[Step]:
    """Both texts are read from the top, so the right step is near the first one that fits."""
    return filter(fits, islice(dropwhile(lambda step: not fits(step), steps), _MOST_OFFERS))


def _likeness(old: Step, new: Step) -> tuple[float, bool]:
    shared = len(old.words & new.words) / (len(old.words | new.words) or 1)
    return shared, _are_in_one_routine(old, new)


def _are_in_one_routine(old: Step, new: Step) -> bool:
    return old.routine == new.routine and old.path == new.path
