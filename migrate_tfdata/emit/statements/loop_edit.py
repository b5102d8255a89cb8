"""A loop of the flow graph, with its new code spelled out."""

import ast
from dataclasses import dataclass, field

from migrate_tfdata.flow.graph import Loop


@dataclass
class LoopEdit:
    loop: Loop
    header: str
    test: str = ""
    """The loop's old condition, where it may fail before the first turn."""
    stop: str = ""
    """The opposite of that condition."""
    last_turn: list[str] = field(default_factory=list)
    """What runs when the data ends, in front of the old handler's statements."""
    replaced: ast.stmt | None = None
    """The statement that only took the element. Its comment goes to the header."""
