"""Where `tf` is the shim, TF2's names are under `tf.compat.v2`. Most mean the same without that."""

import re

from migrate_tfdata.edits.draft import SECOND_VERSION, Draft
from migrate_tfdata.symbols.fates import Fate, verdict

_NAME = re.compile(rf"(?<=\w){re.escape(SECOND_VERSION)}\.([\w.]*\w)")


def without_needless_second_version(draft: Draft, code: str) -> str:
    if SECOND_VERSION not in code or SECOND_VERSION in draft.text.text:
        return code
    return _NAME.sub(lambda found: _shortened(found[1]) or found[0], code)


def _shortened(name: str) -> str | None:
    if name.startswith("compat.v1."):
        return name.removeprefix("compat.v1")
    symbol, fate, target = verdict(name)
    return f".{name}" if fate is Fate.SAME and symbol == target else None
