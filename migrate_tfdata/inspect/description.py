"""What the command has to say about a path."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from migrate_tfdata.wording import harmless

MAX_DAMAGE_LISTED = 20


class DamageError(Exception):
    """Damage that ends the reading of a file."""

    def __init__(self, problem: str, offset: int | None = None) -> None:
        super().__init__(problem)
        self.offset = offset


@dataclass
class Description:
    lines: list[str] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    damage_count: int = 0

    def add_damage(self, path: Path, problem: str, offset: int | None = None) -> None:
        self.damage_count += 1
        if len(self.damage) < MAX_DAMAGE_LISTED:
            place = path if offset is None else f"{path} at byte {offset}"
            self.damage.append(f"damage: {place}: {problem}")

    def add_section(self, lines: Iterable[str]) -> None:
        if lines := list(lines):
            self.lines += ["", *lines]

    def text(self) -> str:
        unlisted = self.damage_count - len(self.damage)
        damage = [*self.damage, f"damage: {unlisted} more"] if unlisted else self.damage
        lines = [*self.lines, "", *damage] if damage else self.lines
        return "".join(f"{harmless(line)}\n" for line in lines)


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [[harmless(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells] if cells[1:] else []


def literal(text: str) -> str:
    """A Python string, in ASCII so that it survives any terminal."""
    code = ascii(text)
    return code if '"' in text else f'"{code[1:-1]}"'


def decoded(name: bytes) -> str:
    return name.decode(errors="backslashreplace")
