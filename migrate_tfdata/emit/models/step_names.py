"""The names that a step could have, best first. They are made of the names of the author's ops."""

import ast
import re

from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.passes.steps import TRAINING_WORDS

_SUFFIXES = frozenset(["op", "ops", "step", "tensor"])
_APPLIES_GRADIENTS = re.compile("apply_grad(ient)?s?")
_MEASURES = frozenset(["acc", "accuracy", "cost", "loss"])


def step_names(updates: list[ast.expr], fetches: list[ast.expr]) -> list[str]:
    """The op that trains names the step. Next come the other updates, and then a measure such as the loss."""
    stems = [*_stems(updates), *sorted(_stems(fetches), key=_MEASURES.isdisjoint)]
    stems = [["train"] if _APPLIES_GRADIENTS.fullmatch("_".join(words)) else words for words in stems]
    stems.sort(key=TRAINING_WORDS.isdisjoint)
    names = ["_".join(words) for words in stems if words]
    if not names:
        return ["step", "model_step"]
    first, *others = ["train" if name in TRAINING_WORDS - {"update"} else name for name in names]
    if any(other.startswith(("merged", "summ")) for other in others):
        return [f"{first}_summary_step"]
    pairs = [f"{first}_and_{other}_step" for other in others if other not in (first, "global")]
    return [f"{first}_step", *pairs[-1:], f"run_{first}_step"]


def _stems(nodes: list[ast.expr]) -> list[list[str]]:
    """The words in the name of each op, such as `["d", "loss"]` for `d_loss_op`."""
    ops: list[ast.expr] = []
    for node in nodes:
        ops += node.elts if isinstance(node, (ast.List, ast.Tuple)) else [node]
    # What is picked out of a batch, such as `rows["id"]`, says least about the step.
    ops.sort(key=lambda op: isinstance(op, ast.Subscript))
    return [[word for word in word_of(op).lower().split("_") if word and word not in _SUFFIXES] for op in ops]
