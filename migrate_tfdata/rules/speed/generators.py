"""Read a generator of single examples with our helper, since TF2 takes longer than 1.15 to check each one.

tf.data.Dataset.from_generator(sentences, tf.int32).padded_batch(32, [None])
from_generator(sentences, tf.int32).padded_batch(32, [None])
"""

from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.vocabulary import HELPERS_MODULE
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.speed.batches import SMALLEST_SLOW_BATCH, largest_later_batch
from migrate_tfdata.rules.speed.routes import call_of
from migrate_tfdata.rules.speed.row_ops import op_name

_TF1_PARAMETERS = frozenset(["args", "generator", "output_shapes", "output_types"])
_REASON = "TF2's `from_generator` takes two to three times as long as 1.15's for each element"


def use_generator_helper(trace: Trace, draft: Draft, stages: list[Dataset]) -> None:
    """`stages` are all that one call of `from_generator` made."""
    call = call_of(stages[0])
    is_plain = len(call.args) <= len(_TF1_PARAMETERS) and _TF1_PARAMETERS.issuperset(
        keyword.arg for keyword in call.keywords
    )
    is_direct = all(op_name(stage.site.frame, call) == "data.Dataset.from_generator" for stage in stages)
    is_worthwhile = is_plain and is_direct and largest_later_batch(trace, stages) >= SMALLEST_SLOW_BATCH
    if is_worthwhile and draft.fixes(call, Code.SAME_SPEED, _REASON):
        helper = draft.member(f"{HELPERS_MODULE}.generators", "from_generator")
        draft.edits.append(draft.text.edit(call.func, helper))
