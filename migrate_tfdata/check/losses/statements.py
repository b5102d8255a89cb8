"""Find each statement of the old program in the new one: as it was, or else by what it does."""

import ast
from collections import Counter
from collections.abc import Iterator

from migrate_tfdata.check.flaw import Flaw, Loss
from migrate_tfdata.check.losses.deeds import deeds_of, leaves_at_the_end, operation
from migrate_tfdata.check.losses.duties import Duties
from migrate_tfdata.check.losses.elements import stale_tensors
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.plumbing_names import DATASET_METHODS
from migrate_tfdata.check.losses.rewrite import Rewrite, Side
from migrate_tfdata.check.scopes import FUNCTIONS, last_name
from migrate_tfdata.check.steps import Step
from migrate_tfdata.trees import walk

# New code is full of these, so they say nothing about what became of another call.
_NEW_PLUMBING = frozenset(
    """apply as_numpy_iterator eager fresh get_next graph_iterator iter list map_structure next numpy to_numpy
    tuple""".split()  # noqa: SIM905
)
_LONGEST_QUOTE = 60


def lost_statements(rewrite: Rewrite) -> Iterator[Flaw]:
    changed, added = _differences(rewrite.old, rewrite.new)
    if not changed:
        return
    plumbing = Plumbing(rewrite)
    yield from stale_tensors(rewrite, plumbing)
    duties, ledger = Duties(rewrite, plumbing), _Ledger(rewrite.new, added)
    unmet = [(step, duty) for step in changed for duty in duties.of(step)]
    for has_moved in (False, True):
        unmet = [(step, duty) for step, duty in unmet if not ledger.take(step, duty, has_moved)]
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


def _differences(old: Side, new: Side) -> tuple[list[Step], list[Step]]:
    """The old steps that the new code does not have word for word, and the other way round."""
    unmatched: dict[object, list[Step]] = {}
    for step in reversed(new.steps):
        unmatched.setdefault(_spelling(new, step), []).append(step)
    changed = []
    for step in old.steps:
        # In eager code the same words take an element each time, and so stand for a run.
        has_new_meaning = "get_next" in step.words and not new.version.is_on_shim(step.path)
        if not has_new_meaning and (twins := unmatched.get(_spelling(old, step))):
            twins.pop()
        else:
            changed.append(step)
    return changed, [step for steps in unmatched.values() for step in steps]


def _spelling(side: Side, step: Step) -> object:
    node = step.node
    words = [node.name] if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else []
    words += map(ast.dump, [node] if isinstance(node, (ast.Global, ast.Nonlocal)) else step.header)
    return step.path, step.routine, type(node), leaves_at_the_end(side, step), *words


def _own_words(side: Side, step: Step) -> frozenset[str]:
    """Without the names of libraries."""
    named = side.version.library_nodes(step.path).intersection(step.nodes)
    return step.words.difference(map(last_name, named))


class _Ledger:
    """The deeds of the new steps. Each meets one duty, so that no loss can hide behind another."""

    def __init__(self, side: Side, steps: list[Step]) -> None:
        self._side = side
        self._unused = {step: Counter(deeds_of(side, step)) for step in steps}
        self._doers: dict[str, list[Step]] = {}
        for step, deeds in self._unused.items():
            for deed in deeds:
                self._doers.setdefault(deed, []).append(step)

    def take(self, old: Step, duty: str, has_moved: bool) -> bool:
        doers = [new for new in self._doers.get(duty, []) if has_moved or _are_in_one_routine(old, new)]
        if duty == "if":
            doers = [new for new in doers if old.words & new.words]
        if doers:
            self._use(max(doers, key=lambda new: _likeness(old, new)), duty)
            return True
        return False

    def take_renamed(self, side: Side, old: Step, duty: str, has_moved: bool) -> bool:
        """A function or a method of a library may have another name now."""
        calls = (node for node in old.nodes if isinstance(node, ast.Call) and operation(side, node) == duty)
        call = next(calls, None)
        if call is None:
            return False
        if call.func not in side.outside_names and last_name(call.func) in {"print", *side.functions}:
            return False
        own = {"", *_NEW_PLUMBING, *self._side.functions}
        names = [deed.removeprefix("call ") for deed in self._doers if deed.startswith("call ")]
        offers = [
            (new, f"call {name}")
            for name in names
            for new in self._doers[f"call {name}"]
            if name not in own
            and (has_moved or _are_in_one_routine(old, new))
            and self._may_stand_for(new, name, side, old, call)
        ]
        if offers:
            self._use(*max(offers, key=lambda offer: _likeness(old, offer[0])))
        return bool(offers)

    def _may_stand_for(self, new: Step, name: str, side: Side, old: Step, call: ast.Call) -> bool:
        old_name, words, new_words = last_name(call.func), _own_words(side, old), _own_words(self._side, new)
        is_function = call.func in side.outside_names
        if not is_function and old_name in DATASET_METHODS:
            # `to_dense` pads a batch that is parsed at once.
            is_padded = (old_name, name) == ("padded_batch", "batch") and any(
                "to_dense" in step.words for step in self._side.steps
            )
            return old_name in name or is_padded
        if not is_function and old_name in new_words:
            return False  # The method is still there under its own name, for another statement.
        if old_name == "set_random_seed" and self._side.version.is_on_shim(new.path):
            return False  # The graph needs its seed, whatever the pipeline is given.
        callee = call.func.value if isinstance(call.func, ast.Subscript) else call.func
        package = side.outside_names.get(callee, "").partition(".")[0]
        is_of_numpy = old_name == "tostring" or package in ("numpy", "scipy")
        if is_of_numpy and _are_in_one_routine(old, new) and words & new_words:
            return True
        if type(new.node) is type(old.node) and 2 * len(words & new_words) >= len(words):
            return True
        arguments = {last_name(node) for node in walk(call)} & words - {old_name}
        return is_function and 2 * len(arguments & new_words) > len(arguments)

    def _use(self, new: Step, deed: str) -> None:
        self._unused[new][deed] -= 1
        if not self._unused[new][deed]:
            self._doers[deed].remove(new)


def _likeness(old: Step, new: Step) -> tuple[float, bool]:
    shared = len(old.words & new.words) / (len(old.words | new.words) or 1)
    return shared, _are_in_one_routine(old, new)


def _are_in_one_routine(old: Step, new: Step) -> bool:
    return old.routine == new.routine and old.path == new.path
