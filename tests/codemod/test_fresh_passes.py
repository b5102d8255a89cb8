"""Which stages start afresh for each pass, and how that is written."""

import pytest
from migrating import migrate_and_summarize

PROGRAM = """\
import tensorflow as tf

tf.set_random_seed(1)
data = tf.data.Dataset.range(8)
data = data{stages}
iterator = data.make_initializable_iterator()
number = iterator.get_next()
step = tf.Variable(0, dtype=tf.int64).assign_add(number)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(2):
        sess.run(iterator.initializer)
        for _ in range(8):
            print(sess.run({fetches}))
"""


@pytest.mark.parametrize(
    ("before", "fetches", "after"),
    [
        (".shuffle(8, seed=2)", "step", ".apply(fresh_shuffle(8, seed=2))"),
        (
            ".skip(0).shuffle(8, 2).skip(1).repeat(2)",
            "step",
            ".skip(0).apply(fresh_stages(lambda elements: elements.shuffle(8, 2).skip(1).repeat(2)))",
        ),
        (".shuffle(8)", "step", ".shuffle(8)"),
        (".shuffle(8)", "[step, number]", ".apply(fresh_shuffle(8))"),
    ],
    ids=["op seed", "up to the repeat", "only the model sees the order", "the program sees the order"],
)
def test_a_shuffle_that_replayed(tmp_path, before, fetches, after):
    script = tmp_path / "main.py"
    script.write_text(PROGRAM.format(stages=before, fetches=fetches))

    summary = migrate_and_summarize(script)

    assert (summary.status, summary.outcome) == (0, "looped")
    assert "".join(f"data{after}".split()) in "".join(script.read_text().split())


def test_stages_in_statements_of_their_own_are_gathered(tmp_path, script_runner):
    script = tmp_path / "main.py"
    stages = ".take(6)\ndata = data.shuffle(4, seed=1)\ndata = data.skip(2)\ndata = data.repeat(2)"
    script.write_text(PROGRAM.format(stages=stages, fetches="number"))

    assert migrate_and_summarize(script).outcome == "looped"

    assert script_runner.run(script, tmp_path).stdout.split() == list("15305421") * 2  # As on 1.15.5.


def test_a_repeat_that_is_fused_away_still_reads_nothing_ahead(tmp_path):
    script = tmp_path / "main.py"
    stages = ".map(lambda n: tf.py_func(note, [n], tf.int64)).shuffle(2, seed=1)\ndata = data.repeat(2)"
    note = "seen = []\ndef note(n):\n    seen.append(n)\n    return n\n"
    script.write_text(note + PROGRAM.format(stages=stages, fetches="step"))
    migrate_and_summarize(script)
    assert "data = data.apply(without_read_ahead)" in script.read_text()
