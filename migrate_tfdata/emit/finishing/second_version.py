"""Where `tf` is the shim, TF2's names are under `tf.compat.v2`. Most mean the same without that."""

import ast
import re

from migrate_tfdata.edits.alignment import realign_edits
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Span, Text
from migrate_tfdata.edits.vocabulary import SECOND_VERSION
from migrate_tfdata.files.source import parse
from migrate_tfdata.rules.names.reference import RULES
from migrate_tfdata.symbols.fates import Fate, prefixes, verdict
from migrate_tfdata.symbols.table import lookup

_NAME = re.compile(rf"(?<=\w){re.escape(SECOND_VERSION)}\.([\w.]*\w)")
# Their rules only drop arguments.
_SAME_DESPITE_A_RULE = ("cond", "constant", "name_scope")


def without_needless_second_version(draft: Draft, code: str) -> str:
    if SECOND_VERSION not in code or SECOND_VERSION in draft.text.text:
        return code
    text, tree = Text(code), parse(code)
    calls = {text.span(node.func).end: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
    edits = []
    for found in _NAME.finditer(code):
        if found[1].startswith("compat.v1."):
            edits.append(text.edit(Span(found.start(), found.start(1) + len("compat.v1"))))
        elif _means_the_same(found[1], calls.get(found.end())):
            edits.append(text.edit(Span(found.start(), found.start(1) - 1)))
    realign_edits(text, tree, edits)
    return text.render(edits)


def _means_the_same(name: str, call: ast.Call | None) -> bool:
    symbol, fate, target = verdict(name)
    row = lookup(symbol)
    has_rule = any(prefix in RULES and prefix not in _SAME_DESPITE_A_RULE for prefix in prefixes(name))
    if not (row and row.in_compat) or symbol != target or (has_rule and fate is not Fate.SAME):
        return False
    if fate is Fate.SAME or symbol != name:
        return True
    if call is None:
        return row.old_parameters == row.new_parameters[: len(row.old_parameters)]
    if any(isinstance(one, ast.Starred) for one in call.args):
        return False
    count = len(call.args)
    # A renamed parameter keeps its place, and one that TF2 has moved does not.
    pairs = zip(row.old_parameters[:count], row.new_parameters, strict=False)
    is_in_place = all(old == new or new not in row.old_parameters for old, new in pairs)
    return is_in_place and all(keyword.arg in row.old_parameters for keyword in call.keywords)
