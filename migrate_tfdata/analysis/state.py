"""The variables of the program being interpreted, with cheap branching."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from migrate_tfdata.analysis.trace import Definition
from migrate_tfdata.analysis.values import Value, join


class Binding(NamedTuple):
    value: Value
    definitions: tuple[Definition, ...] = ()

    def merged(self, other: "Binding") -> "Binding":
        if self is other:
            return self
        definitions = tuple(dict.fromkeys(self.definitions + other.definitions))
        return Binding(join(self.value, other.value), definitions)


Changes = dict[Hashable, Binding]


class State:
    """One table and a log of its changes, so that a branch costs only what it writes."""

    def __init__(self) -> None:
        self._table: Changes = {}
        self._log: list[tuple[Hashable, Binding | None]] = []

    def get(self, key: Hashable) -> Binding | None:
        return self._table.get(key)

    def value(self, key: Hashable) -> Value:
        binding = self._table.get(key)
        return binding.value if binding else ()

    def set(self, key: Hashable, binding: Binding) -> None:
        self._log.append((key, self._table.get(key)))
        self._table[key] = binding

    def add(self, key: Hashable, binding: Binding) -> None:
        old = self._table.get(key)
        self.set(key, old.merged(binding) if old else binding)

    def preset(self, key: Hashable, binding: Binding) -> None:
        """Give a new key the binding that it has had all along, on every branch."""
        self._table.setdefault(key, binding)

    def keep_new_keys(self, mark: int) -> None:
        """Let the keys that were first bound since the mark keep their bindings on every branch."""
        new = {key for key, old in self._log[mark:] if old is None}
        self._log[mark:] = [(key, old) for key, old in self._log[mark:] if key not in new]

    def mark(self) -> int:
        return len(self._log)

    def changes_since(self, mark: int) -> Changes:
        return {key: self._table[key] for key, _ in self._log[mark:]}

    def all_states_since(self, mark: int) -> Changes:
        """Every binding that held at some moment, which is what an exception handler may see."""
        changes = self.changes_since(mark)
        for key, old in self._log[mark:]:
            if old:
                changes[key] = changes[key].merged(old)
        return changes

    def roll_back(self, mark: int) -> None:
        while len(self._log) > mark:
            key, old = self._log.pop()
            if old:
                self._table[key] = old
            else:
                del self._table[key]

    def merge(self, branches: Sequence[Changes]) -> bool:
        """Go on from any of these branches off the present state. Says whether anything changed."""
        changed = False
        for key in dict.fromkeys(key for branch in branches for key in branch):
            old = self._table.get(key)
            first, *others = filter(None, (branch.get(key, old) for branch in branches))
            for other in others:
                first = first.merged(other)
            if first != old:
                changed = True
                self.set(key, first)
        return changed
