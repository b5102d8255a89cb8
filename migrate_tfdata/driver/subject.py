"""A program, with what is known about it before any edit is tried."""

from collections.abc import Collection
from functools import cached_property

from migrate_tfdata.analysis.focus import Focus
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.survey.focus import focus_on_data
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.plan.causes import known_causes, users_of_graphs
from migrate_tfdata.plan.graphs import Cause, graph_neighbours, spread_causes
from migrate_tfdata.rules.libraries.rules import LibraryRules


class Subject:
    def __init__(
        self, program: list[Module], targets: Collection[Module], demoted: dict[Module, Cause]
    ) -> None:
        self.program, self.targets, self.demoted = program, targets, demoted
        self.libraries = LibraryRules(program)
        self.causes = known_causes(program, targets)
        self.causes.unbridgeable.update(demoted)
        imported = graph_neighbours(program)
        self.focus = self._focus(imported)
        if not self.focus.has_all_callers:
            self.causes.models = users_of_graphs(program, self.focus.shimmed) | self.causes.models
            self.focus = self._focus(imported)
        self.surely_shimmed = spread_causes(imported, self.causes.all)

    def _focus(self, neighbours: dict[Module, list[Module]]) -> Focus:
        # Queues may yet be translated, and their modules may then go native.
        lasting = spread_causes(neighbours, self.causes.models | self.causes.unbridgeable)
        return focus_on_data(self.program, lasting)

    @cached_property
    def trace(self) -> Trace:
        return interpret(self.program[0].modules, self.program, self.focus)

    def spread(self, causes: dict[Module, Cause]) -> dict[Module, Cause]:
        return spread_causes(self._neighbours, causes) if causes else {}

    @cached_property
    def _neighbours(self) -> dict[Module, list[Module]]:
        return graph_neighbours(self.program, self.trace)

    def forget_trace(self) -> None:
        """Native edits change the trace that they are planned on."""
        self.__dict__.pop("trace", None)
