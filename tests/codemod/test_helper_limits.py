"""Where a helper or eager code would read at another time or lose something, the flow is not left so."""

import pytest
from migrating import migrate_and_summarize

PROGRAM = """\
import os
import subprocess
import tensorflow as tf

dataset = {dataset}
{between}
x = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    sess.run(tf.tables_initializer())
    for _ in range(3):
        print(sess.run(x))
        {in_loop}
"""
FUSED = "tf.data.Dataset.range(6).shuffle(4, seed=1).repeat(2)"
EXPLICIT = "tf.data.Dataset.range(6).apply(tf.contrib.data.shuffle_and_repeat(4, 2, seed=1))"
LINES = "tf.data.TextLineDataset('a.txt').shuffle(4, seed=1).repeat()"
LOOKUP = (
    "tf.data.Dataset.from_tensors('a').map(tf.contrib.lookup.index_table_from_file(os.path.join('v')).lookup)"
)
FUSION_OFF = """\
options = tf.data.Options()
options.experimental_optimization.shuffle_and_repeat_fusion = False
dataset = dataset.with_options(options)"""
ASSIGNED_SEED = "tf.get_default_graph().seed = 4\ndataset = dataset.shuffle(3, seed=2)"
LENGTH = "print(tf.Session().run(tf.data.experimental.cardinality(dataset)))"
SAVING = "tf.data.experimental.make_saveable_from_iterator(dataset.make_initializable_iterator())"


@pytest.mark.parametrize(
    ("dataset", "between", "in_loop", "outcome"),
    [
        (FUSED, "", "", "native"),
        (FUSED, ASSIGNED_SEED, "", "shimmed"),
        (FUSED, FUSION_OFF, "", "shimmed"),
        (FUSED, LENGTH, "", "shimmed"),
        (EXPLICIT, LENGTH, "", "manual"),
        (FUSED, SAVING, "", "shimmed"),
        (FUSED.replace("(6)", "(6).map(tf.range)"), SAVING, "", "manual"),
        (LINES, "", "open('a.txt', 'a').write('more')", "manual"),
        (LINES, "", "open('log.txt', 'a').write('more')", "native"),
        (LOOKUP, "", "open(os.path.join('log'), 'w')", "native"),
        (LOOKUP, "open(os.path.join('v'), 'w').write('a')", "", "shimmed"),
        (LOOKUP, "subprocess.call(['make', 'v'])", "", "shimmed"),
    ],
)
def test_outcome(dataset, between, in_loop, outcome, tmp_path):
    (tmp_path / "main.py").write_text(PROGRAM.format(dataset=dataset, between=between, in_loop=in_loop))
    summary = migrate_and_summarize(tmp_path)
    assert (summary.outcome, summary.status) == (outcome, int(outcome == "manual"))
