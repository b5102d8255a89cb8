"""What is known of a value that gains a batch axis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto


class NotRowwiseError(Exception):
    """On a batch, the code might not give each record what it gave that record alone."""


def require(condition: object) -> None:
    if not condition:
        raise NotRowwiseError


class Layout(Enum):
    DENSE = auto()
    SPARSE = auto()
    PADDED = auto()
    """Its rows had different lengths, and are now filled up with zeros."""


@dataclass(eq=False)
class Rows:
    """A tensor with one row for each record, or a structure of them. Parts that are not listed are dense."""

    layout: Layout = Layout.DENSE
    parts: dict[object, Rows] = field(default_factory=dict)
    is_record: bool = False
    """It is what the pipeline read, with no op applied."""
    decodings: frozenset[ast.Call] = frozenset()
    """The `decode_raw` calls whose length decides its size."""

    def walk(self) -> Iterator[Rows]:
        found = [self]
        for rows in found:
            yield rows
            found += [part for part in rows.parts.values() if part not in found]

    @property
    def is_dense(self) -> bool:
        return all(rows.layout is Layout.DENSE for rows in self.walk())

    def any_part(self) -> Rows:
        require(self.is_dense)
        return Rows(is_record=self.is_record)

    def part(self, key: object) -> Rows:
        return self.parts.get(key) or self.any_part()


def in_sequence(parts: Iterable[Rows]) -> Rows:
    return Rows(parts=dict(enumerate(parts)))
