"""Where the lines of one text are in another."""

from difflib import SequenceMatcher


def line_map(source: str, target: str) -> list[int]:
    """For each line number of `source`, that of the same line in `target`, or of what took its place."""
    old, new = ([line.strip() for line in text.split("\n")] for text in (source, target))
    numbers = [1]
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        last = min(max(new_end, new_start + 1), len(new))
        numbers += [min(new_start + offset + 1, last) for offset in range(old_end - old_start)]
    return numbers
