"""Every comment of the old text is in the new one, but for those on plumbing that is gone."""

import ast
import io
import re
import tokenize
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from migrate_tfdata.check.flaw import Loss
from migrate_tfdata.check.steps import Step

# Each comment is the end of one of these, and they are much quicker to find than tokens.
_FROM_A_HASH = re.compile("#.*")


def lost_comments(path: Path, old: str, new: str, plumbing: Iterable[Step]) -> Iterator[Loss]:
    if Counter(_FROM_A_HASH.findall(old)) <= Counter(_FROM_A_HASH.findall(new)):
        return
    kept, lines = Counter(comment for _, comment in _comments(new)), old.split("\n")
    may_go = {line for step in plumbing for line in _own_lines(step, lines)}
    for line, comment in _comments(old):
        if line not in may_go:
            kept[comment] -= 1
            if kept[comment] < 0:
                yield Loss(path, line, f"the comment `{comment}` would be lost")


def _own_lines(step: Step, lines: list[str]) -> range:
    """With the comments directly above it."""
    first = step.line
    while first > 1 and lines[first - 2].lstrip().startswith("#"):
        first -= 1
    ends = (node.end_lineno or 0 for node in step.nodes if isinstance(node, ast.expr))
    return range(first, max(ends, default=step.line) + 1)


def _comments(text: str) -> Iterator[tuple[int, str]]:
    # The text parses, but the tokenizer of an older Python may stop at newer syntax.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                yield token.start[0], token.string.rstrip()
