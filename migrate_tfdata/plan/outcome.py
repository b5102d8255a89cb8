"""What has been decided for one program."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.plan.regions import Regions
from migrate_tfdata.result import Outcome


class Decision(NamedTuple):
    outcome: Outcome
    cause: Cause | None = None
    """What ruled out the next better one."""
    is_fed_by_hand: bool = False
    """Its data does not come from a pipeline of TensorFlow's, so its place is that of a run."""


@dataclass
class Plan:
    on_shim: dict[Module, Cause] = field(default_factory=dict)
    drafts: dict[Module, Draft] = field(default_factory=dict)
    """They hold the edits of the rules."""
    rewrites: list[Builder] = field(default_factory=list)
    regions: Regions | None = None
    """The code that runs eagerly in the modules on the shim."""
    model_modules: set[Module] = field(default_factory=set)
    """Their sessions become models."""
    lifted: list[Module] = field(default_factory=list)
    """What an earlier run bridged in these modules gets feeders."""
    eager_seeds: list[ast.Call] = field(default_factory=list)
    decisions: dict[tuple[Module, Position], Decision] = field(default_factory=dict)
    refusals: list[RefusalError] = field(default_factory=list)
    """What needs a person."""
