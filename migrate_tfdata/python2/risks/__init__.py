"""The lines that run on both Pythons, and may do something else on each.

Each module looks for one family. A risk is a node, and words that go on from "in Python 2, ".
"""

from migrate_tfdata.python2.risks import numbers, order, scoping, text
from migrate_tfdata.python2.risks.kinds import Kinds, Risk
from migrate_tfdata.python2.signs import Signs


def risks_in(signs: Signs) -> list[Risk]:
    """At most one of each family for a line."""
    kinds = Kinds(signs.tree)
    program = [signs.survey.text(path) for path in signs.survey.run_with([signs.path])]
    families = (
        numbers.divisions(kinds),
        numbers.roundings(kinds),
        numbers.comparisons_with_none(kinds),
        text.bytes_and_text(kinds, program),
        order.dict_orders(kinds),
        order.seeded_choices(kinds, program),
        scoping.leaked_variables(signs.tree),
        scoping.lost_hooks(signs.tree),
    )
    found = []
    for family in families:
        lines = set()
        for node, words in sorted(family, key=lambda risk: signs.tree.position(risk[0])):
            if node.lineno not in lines and node not in signs.guarded:
                lines.add(node.lineno)
                found.append((node, words))
    return found
