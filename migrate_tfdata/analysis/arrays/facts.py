"""Follow a program's NumPy values, whatever becomes of its flows."""

import ast
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

from migrate_tfdata.analysis.arrays.unit_axes import has_unit_axis
from migrate_tfdata.analysis.focus import Focus, Routine, routine_at
from migrate_tfdata.analysis.interpreter.machine import TooComplexError
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Promotion, Value, join
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import Fate, is_graph_bound, is_op, verdict

# In a larger program, only the functions that mention one of the names below are starting points, and the
# functions that build its model are not followed.
_SMALL_PROGRAM = 12_000
_FETCHING = names("eval evaluate predict predict_on_batch results run")
_FEEDING = names("from_generator from_tensor_slices numpy_function py_func")
_MAKING = names("array asarray frombuffer fromfile fromstring imread int16 int8 slice uint16 uint8")
_STARTS = _FETCHING | _FEEDING | _MAKING


@dataclass
class ArrayFacts:
    values: dict[Module, dict[ast.AST, Value]] = field(default_factory=dict)
    """Each expression's value, over all the calls that evaluate it."""
    promotions: dict[Promotion, Module] = field(default_factory=dict)
    callback_results: Value = ()

    @cached_property
    def has_unit_axis(self) -> bool:
        """Without one, a value of unknown rank that is used as a number is a scalar."""
        return any(map(has_unit_axis, self.values.values()))

    def add(self, trace: Trace) -> None:
        for frame in trace.frames:
            values = self.values.setdefault(frame.module, {})
            for node, value in frame.values.items():
                values[node] = join(values[node], value) if node in values else value
        self.promotions |= trace.promotions
        self.callback_results += trace.callback_results


def follow_arrays(program: list[Module], starts: Collection[Module]) -> ArrayFacts:
    """Where the whole is too much to follow, each module is followed by itself."""
    facts = ArrayFacts()
    is_small = sum(module.summary.size for module in program) <= _SMALL_PROGRAM
    routines = {module: _starting_points(module, is_small) for module in starts}
    every_routine = {routine for found in routines.values() for routine in found}
    if not _follow(facts, program, every_routine):
        for module, found in routines.items():
            _follow(facts, [module], found)
    return facts


def _starting_points(module: Module, is_small: bool) -> set[Routine]:
    routines = module.summary.routines
    return {(module, one.line) for one in routines if is_small or not one.mentions.isdisjoint(_STARTS)}


def _naming(modules: list[Module], is_wanted: Callable[[str], bool]) -> set[Routine]:
    uses = ((module, use) for module in modules for api, use in module.tensorflow_uses if is_wanted(api.name))
    return {routine_at(module, line) for module, use in uses for line, _ in use.positions}


def _is_model(name: str) -> bool:
    return name.startswith("nn.") or (is_graph_bound(name) and verdict(name).fate is not Fate.QUEUE)


def _follow(facts: ArrayFacts, members: list[Module], routines: set[Routine]) -> bool:
    focus = Focus(shimmed=set(members), followed=routines, with_ops=_naming(members, is_op))
    focus.models = _naming(members, _is_model) - routines
    try:
        facts.add(interpret(members[0].modules, members, focus))
    except (TooComplexError, RecursionError):
        return False
    return True
