"""What the interpreter may leave out. Most of a large program is a model or plain Python."""

import ast
from bisect import bisect_right
from dataclasses import dataclass, field

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import RoutineSummary

Routine = tuple[Module, int]
"""A function or a method, by its first line. Line 0 is the module's own code."""


@dataclass
class Focus:
    shimmed: set[Module] = field(default_factory=set)
    """These keep their graph whatever the analysis finds."""
    followed: set[Routine] = field(default_factory=set)
    """These may change by what the analysis finds, or may call something that may."""
    shallow: set[Routine] = field(default_factory=set)
    """These only fetch from a model, so their calls into other shimmed modules are not followed."""
    builders: set[Routine] = field(default_factory=set)
    """These build datasets or tables."""
    models: set[Routine] = field(default_factory=set)
    """These name something that needs a graph, and lead to no flow."""
    with_ops: set[Routine] = field(default_factory=set)
    """These name an op. In a small program the others are followed at any depth, as they often load data."""
    plain: set[Module] = field(default_factory=set)
    """In a large program, the modules that make no op. Graph code's plain calls into them are skipped."""

    has_all_callers: bool = True
    """Where that would be too many to follow, no pipeline that they may feed is bridged."""

    def starts_in(self, module: Module) -> bool:
        return any(self.follows((module, routine.line)) for routine in module.summary.routines)

    def follows(self, routine: Routine) -> bool:
        return routine in self.followed or routine in self.shallow


def routine_at(module: Module, line: int) -> Routine:
    nearest = summary_of((module, line))
    return module, nearest.line if line <= nearest.last_line else 0


def summary_of(routine: Routine) -> RoutineSummary:
    module, line = routine
    routines = module.summary.routines
    return routines[bisect_right(routines, line, key=lambda one: one.line) - 1]


def routine_of(module: Module, node: ast.AST) -> Routine:
    return routine_at(module, getattr(node, "lineno", 0))
