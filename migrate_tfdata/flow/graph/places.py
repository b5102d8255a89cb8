"""Where the new variables of a function live, and how other functions reach them."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from migrate_tfdata.analysis.scopes import Scope


@dataclass(eq=False)
class Home:
    """A function or a module in which new variables are made."""

    scope: Scope
    holder: str | None = None
    """Its spelling of the object on which it kept its tensors."""
    outer: Scope | None = None
    """The scope in which it kept them through `global` or `nonlocal`."""
    record: ast.Dict | None = None
    """The dict in which it returned them."""


@dataclass(frozen=True)
class Route:
    """How one function reaches the new variables of another."""

    prefix: str = ""
    """An object or a module, with its dot."""
    is_stored: bool = False
    """They have to outlive the call that makes them, as attributes or as globals."""
    imports: tuple[ast.ImportFrom, ...] = ()
    """The statements that have to import them."""
    record: str = ""
    """The dict in which they travel."""
