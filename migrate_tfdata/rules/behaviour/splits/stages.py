"""Whether the stages of a pipeline choose among elements that came by chance."""

import ast

from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.rules.behaviour.pipelines import constant, is_idle
from migrate_tfdata.rules.behaviour.splits.counts import called_name, epoch_length, number
from migrate_tfdata.rules.behaviour.splits.uses import reads_of

_NUMBERING = ("enumerate", "enumerate_dataset", "zip")


def repeats(stage: Dataset) -> bool:
    if stage.op.startswith("make_"):
        return constant(stage, "num_epochs") != 1
    return stage.op in ("repeat", "shuffle_and_repeat") and constant(stage, "count") != 1


def is_one_epoch(stage: Dataset) -> bool:
    return not any(map(repeats, stage.upstream()))


def cuts_the_order(following: list[Dataset]) -> bool:
    """Whether one of the stages after a shuffle leaves out elements for their place in its order."""
    cuts = [stage for stage in following if _is_cut(stage, following)]
    is_cached = any(after.op == "cache" and set(cuts) & set(after.upstream()) for after in following)
    takes, skips = ([cut for cut in cuts if cut.op == op] for op in ("take", "skip"))
    is_in_two = any(take.inputs == skip.inputs for take in takes for skip in skips)
    return any(map(is_one_epoch, cuts)) or is_cached or is_in_two


def _is_cut(stage: Dataset, following: list[Dataset]) -> bool:
    if stage.op == "filter":
        return any(before.op in _NUMBERING for before in stage.upstream() if before in following)
    if stage.op == "take" and stage.inputs and stage.arguments:
        count = number(stage.site.frame, next(iter(stage.arguments.values())).node)
        length = epoch_length(stage.inputs[0])
        if count is not None and length is not None and count >= length:
            return False
    return stage.op in ("shard", "skip", "take", "take_while") and not is_idle(stage)


def filters_for_good(following: list[Dataset]) -> bool:
    """Whether one of these stages drops elements that get no other chance in a later epoch."""
    for stage in (stage for stage in following if stage.op == "filter" and is_one_epoch(stage)):
        later = [after for after in following if stage in after.upstream()]
        if not any(map(repeats, later)) or any(
            after.op == "cache" and is_one_epoch(after) for after in later
        ):
            return True
    return False


def is_added_to_elements(draw: Site) -> bool:
    """Whether a mapped function returns what it draws beside the element, as a lot for a later filter."""
    parents, node = draw.frame.module.syntax.parents, draw.node
    while isinstance(parents[node], ast.Compare) or called_name(parents[node]) in ("cast", "greater", "less"):
        node = parents[node]
    parent = parents[node]
    if isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Subscript):
        return _is_scalar(draw.node)
    places = (
        reads_of(draw.frame, ast.unparse(parent.targets[0])) if isinstance(parent, ast.Assign) else [node]
    )
    return _is_scalar(draw.node) and any(
        isinstance(parents[place], (ast.Tuple, ast.Dict))
        and isinstance(parents[parents[place]], (ast.Return, ast.Lambda))
        for place in places
    )


def _is_scalar(draw: ast.AST) -> bool:
    given = [*draw.args, *(keyword.value for keyword in draw.keywords)] if isinstance(draw, ast.Call) else []
    return any(ast.unparse(argument) in ("[]", "()", "[1]") for argument in given)
