"""The programs that get respelled."""

from collections.abc import Callable, Iterable, Iterator
from random import Random

import tf1_programs
from comparison import read_program
from generator import Program

from respelling import respell

# The other groups test how names are bound and what fails, which a respelling may change.
GROUPS = ("flows", "queues", "models")
UNSUITABLE = ("enable_eager_execution", "# reported")


def recorded_programs() -> list[tuple[Program, str]]:
    """Those of tests/programs that need no stored checkpoint, each with what it prints on 1.15.5."""
    found = []
    for stored in tf1_programs.find_programs():
        if stored.path.parent.name in GROUPS and not any(stored.path.glob("**/*.index")):
            is_folder = stored.path.is_dir()
            program = (
                read_program(stored.path) if is_folder else Program({"main.py": stored.path.read_text()})
            )
            if not any(word in program.files["main.py"] for word in UNSUITABLE):
                found.append((program, stored.reference.read_text()))
    return found


def respelled(programs: Iterable[Program], change: Callable, seed: int) -> Iterator[tuple[Program, Program]]:
    """Each program that the change applies to, and the result, in an order that the seed decides."""

    # Each program has its own draws, so that a new one does not change what becomes of the others.
    def draws_for(program: Program) -> Random:
        return Random(f"{seed} {change.__name__} {program.name}")

    for program in sorted(programs, key=lambda program: draws_for(program).random()):
        if result := respell(program, change, draws_for(program)):
            yield program, result
