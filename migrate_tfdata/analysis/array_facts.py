"""Follow a program's NumPy values, whatever becomes of its flows. The larger it is, the less is followed."""

import ast
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

from migrate_tfdata.analysis.arrays.unit_axes import has_unit_size, may_add_unit_axis
from migrate_tfdata.analysis.focus import Focus, Routine, routine_at
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.machine import TooComplexError
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import UNKNOWN, Instance, Promotion, Value, join, leaves, numpy_values
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import Fate, is_graph_bound, is_op, verdict

# All of a program up to this size is followed. Past it, the functions that build its model are not.
_SMALL_PROGRAM = 12_000
# Past this size, each module is followed by itself, so that no two trees are held at once.
_MEDIUM_PROGRAM = 250_000
_FETCHING = names("eval evaluate predict predict_on_batch results run")
_CALLING_BACK = names("from_generator numpy_function py_func")
_READING = names("frombuffer fromfile fromstring imread")
_SMALL_TYPES = names("int16 int8 uint16 uint8")
_CONVERTING = names("dump dumps float int math round sum")
_MAKING = names("array asarray")
_SOURCES = _FETCHING | _CALLING_BACK | _READING
_STARTS = _SOURCES | _SMALL_TYPES | _MAKING | names("from_tensor_slices slice")


@dataclass
class ArrayFacts:
    values: dict[Module, dict[ast.AST, Value]] = field(default_factory=dict)
    """Each expression's value, over all the calls that evaluate it."""
    promotions: dict[Promotion, Module] = field(default_factory=dict)
    callback_results: Value = ()
    is_small: bool = False
    """All of the program was followed."""

    @cached_property
    def has_unit_axis(self) -> bool:
        """Without one, a value of unknown rank that is used as a number is a scalar."""
        # Any larger program has some of the weaker signs somewhere, so there they say nothing.
        signs = [has_unit_size, may_add_unit_axis] if self.is_small else [has_unit_size]
        return any(sign(node, values) for values in self.values.values() for node in values for sign in signs)


def follow_program(program: list[Module], starts: Collection[Module]) -> ArrayFacts | None:
    """None if the program is too large to follow as a whole."""
    size = sum(module.summary.size for module in program)
    if size > _MEDIUM_PROGRAM:
        return None
    is_small = size <= _SMALL_PROGRAM
    routines = ((module, one) for module in starts for one in module.summary.routines)
    wanted = {(module, one.line) for module, one in routines if is_small or one.mentions & _STARTS}
    return _follow(program, wanted, has_all_callers=is_small)


def routines_at_risk(module: Module) -> set[Routine]:
    """In a large program: the functions that name both a source of values and something that has changed."""
    with_sources = [one for one in module.summary.routines if not one.mentions.isdisjoint(_SOURCES)]
    has_bytes = bool(with_sources) and any(map(decodes_small_integers, (module, *module.imported)))
    return {(module, one.line) for one in with_sources if has_bytes or _is_at_risk(one.mentions)}


def decodes_small_integers(module: Module) -> bool:
    mentions = (routine.mentions for routine in module.summary.routines)
    return any("decode_raw" in named and not named.isdisjoint(_SMALL_TYPES) for named in mentions)


def _is_at_risk(mentions: frozenset[str]) -> bool:
    collects = "append" in mentions and not mentions.isdisjoint(_MAKING)
    return collects or not (mentions.isdisjoint(_CONVERTING) and mentions.isdisjoint(_SMALL_TYPES))


def follow_module(module: Module) -> ArrayFacts:
    routines = routines_at_risk(module)
    return (_follow([module], routines, has_all_callers=False) if routines else None) or ArrayFacts()


def _naming(modules: list[Module], is_wanted: Callable[[str], bool]) -> set[Routine]:
    uses = ((module, use) for module in modules for api, use in module.tensorflow_uses if is_wanted(api.name))
    return {routine_at(module, line) for module, use in uses for line, _ in use.positions}


def _is_model(name: str) -> bool:
    return name.startswith("nn.") or (is_graph_bound(name) and verdict(name).fate is not Fate.QUEUE)


def _follow(members: list[Module], routines: set[Routine], has_all_callers: bool) -> ArrayFacts | None:
    focus = Focus(shimmed=set(members), followed=routines, with_ops=_naming(members, is_op))
    focus.models = _naming(members, _is_model) - routines
    try:
        return _facts_of(interpret(members[0].modules, members, focus), has_all_callers)
    except (TooComplexError, RecursionError):
        return None


def _facts_of(trace: Trace, has_all_callers: bool) -> ArrayFacts:
    facts = ArrayFacts({}, trace.promotions, trace.callback_results, has_all_callers)
    for frame in trace.frames:
        values, is_open = facts.values.setdefault(frame.module, {}), _is_open(frame, has_all_callers)
        for node, found in frame.values.items():
            value = join(found, UNKNOWN) if is_open and numpy_values(found) else found
            values[node] = join(values[node], value) if node in values else value
    return facts


def _is_open(frame: Frame, has_all_callers: bool) -> bool:
    """Whether a call that was not followed may pass other values where this one passes NumPy's."""
    if not frame.function or (has_all_callers and not frame.function.is_cut_short):
        return False
    given = join(*(argument.value for argument in frame.arguments.values()))
    is_storing_method = isinstance(frame.receiver, Instance) and not frame.handles_plumbing
    return is_storing_method or bool(numpy_values(leaves(given)))
