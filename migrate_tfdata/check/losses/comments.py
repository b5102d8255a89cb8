"""Every comment of the old text is in the new one."""

import io
import re
import tokenize
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from migrate_tfdata.check.flaw import Loss

# Each comment is the end of one of these, and they are much quicker to find than tokens.
_FROM_A_HASH = re.compile("#.*")


def lost_comments(path: Path, old: str, new: str) -> Iterator[Loss]:
    if Counter(_FROM_A_HASH.findall(old)) <= Counter(_FROM_A_HASH.findall(new)):
        return
    kept = Counter(comment for _, comment in _comments(new))
    for line, comment in _comments(old):
        kept[comment] -= 1
        if kept[comment] < 0:
            yield Loss(path, line, f"the comment `{comment}` would be lost")


def _comments(text: str) -> Iterator[tuple[int, str]]:
    # The text parses, but the tokenizer of an older Python may stop at newer syntax.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                yield token.start[0], token.string.rstrip()
