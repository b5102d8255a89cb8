"""Which old line became which new line. Lines are paired by what they say, whatever their indentation."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_WORD = re.compile(r"\w+")
# Below this share of common words, one line was removed and another was added.
_LEAST_LIKENESS = 0.5
# Blank lines are paired only where that parts no other pair.
_LIKENESS_OF_BLANKS = 0.01
# Every old line of a run is compared with every new one, so a longer run is halved.
_MOST_COMPARISONS = 40_000


class Pair(NamedTuple):
    """Indexes into the old and the new lines. An added or a removed line has only one."""

    old: int | None
    new: int | None


class _Line(NamedTuple):
    at: int
    text: str
    words: frozenset[str]
    target: str
    """What the line assigns to, if anything."""


def aligned(old: list[str], new: list[str]) -> Iterator[Pair]:
    """Every line of both sides, in order."""
    old, new = [line.lstrip() for line in old], [line.lstrip() for line in new]
    matcher = SequenceMatcher(lambda line: not line, old, new)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        before, after = range(old_start, old_stop), range(new_start, new_stop)
        if tag == "equal":
            yield from map(Pair, before, after)
        else:
            yield from _by_likeness(
                [_line(at, old[at]) for at in before], [_line(at, new[at]) for at in after]
            )


def _line(at: int, text: str) -> _Line:
    target, equals, _ = text.partition(" = ")
    return _Line(at, text, frozenset(_WORD.findall(text)), target if equals else "")


def _by_likeness(old: list[_Line], new: list[_Line]) -> Iterator[Pair]:
    """The pairs that keep their order and have the greatest likeness in total."""
    if len(old) * len(new) > _MOST_COMPARISONS:
        yield from _by_likeness(old[: len(old) // 2], new[: len(new) // 2])
        yield from _by_likeness(old[len(old) // 2 :], new[len(new) // 2 :])
        return
    # best[i][j] is the greatest total for old[i:] and new[j:].
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + _likeness(old[i], new[j]))
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and best[i][j] == best[i + 1][j]:
            yield Pair(old[i].at, None)
            i += 1
        elif best[i][j] == best[i][j + 1]:
            yield Pair(None, new[j].at)
            j += 1
        else:
            yield Pair(old[i].at, new[j].at)
            i, j = i + 1, j + 1


def _likeness(old: _Line, new: _Line) -> float:
    if old.text == new.text:
        return 1 if old.text else _LIKENESS_OF_BLANKS
    share = 2 * len(old.words & new.words) / (len(old.words) + len(new.words) or 1)
    if old.target and old.target == new.target:
        return max(share, _LEAST_LIKENESS)
    return share if share >= _LEAST_LIKENESS else 0
