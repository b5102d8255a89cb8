"""Each flow of a file gets the best outcome that it allows, whatever stands beside it."""

from itertools import permutations

import pytest
from migrating import migrate_and_summarize

START = """\
import tensorflow as tf

weight = tf.Variable(1, dtype=tf.int64)
sess = tf.Session()
sess.run(weight.initializer)
"""

FLOWS = {
    "native": """
numbers = tf.data.Dataset.range(4)
number = numbers.make_one_shot_iterator().get_next()
print(sess.run(number))
""",
    "looped": """
examples = tf.data.Dataset.range(4)
example = examples.make_one_shot_iterator().get_next()
train_op = weight.assign_add(example)
for _ in range(4):
    sess.run(train_op)
""",
    "shimmed": """
counted = tf.data.Dataset.range(weight)
count = counted.make_initializable_iterator()
sess.run(count.initializer)
print(sess.run(count.get_next()))
""",
}

TWO_TRAINED = """
offset = tf.constant(1, tf.int64)
first = tf.data.Dataset.range(4).map(lambda n: n + offset)
add_first = weight.assign_add(first.make_one_shot_iterator().get_next() * {factor})
second = tf.data.Dataset.range(4).map(lambda n: n + {shift})
add_second = weight.assign_add(second.make_one_shot_iterator().get_next())
for _ in range(4):
    sess.run(add_first)
    sess.run(add_second)
"""


def summary_of(folder, code):
    script = folder / "main.py"
    script.write_text(START + code)
    summary = migrate_and_summarize(script)
    assert summary.status == 0
    return summary


@pytest.mark.parametrize("outcomes", [*permutations(FLOWS, 2), tuple(FLOWS)], ids="-".join)
def test_flows_that_share_nothing_have_outcomes_of_their_own(tmp_path, outcomes):
    assert summary_of(tmp_path, "".join(FLOWS[outcome] for outcome in outcomes)).flows == list(outcomes)


def test_the_note_of_a_shimmed_flow_gives_its_own_cause(tmp_path):
    (note,) = summary_of(tmp_path, FLOWS["native"] + FLOWS["shimmed"]).findings
    assert "this stage reads something that the graph computes" in note["message"]


def test_a_session_with_another_owner_bridges_only_the_flow_of_the_model(tmp_path):
    supervised = FLOWS["looped"] + "tf.train.Supervisor()\n"
    assert summary_of(tmp_path, FLOWS["native"] + supervised).flows == ["native", "bridged"]


@pytest.mark.parametrize(
    ("factor", "shift", "outcomes"),
    [
        pytest.param("2", "offset", ["looped", "looped"], id="the pipelines share a tensor"),
        pytest.param("offset", "1", ["shimmed", "looped"], id="one shares it with the graph"),
        pytest.param("offset", "offset", ["shimmed", "shimmed"], id="both share it with the graph"),
    ],
)
def test_a_shared_tensor_holds_back_only_the_flows_that_use_it(tmp_path, factor, shift, outcomes):
    assert summary_of(tmp_path, TWO_TRAINED.format(factor=factor, shift=shift)).flows == outcomes


def test_a_flow_that_has_to_stay_holds_back_those_that_share_with_it(tmp_path):
    """Only the first pipeline shares with the model. The second shares with the first."""
    code = TWO_TRAINED.format(factor="offset", shift="step").replace("n + offset", "n + offset + step")
    assert summary_of(tmp_path, "step = tf.constant(2, tf.int64)" + code).flows == ["shimmed", "shimmed"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def make_reader():\n    return tf.TFRecordReader()\n", "no read of this reader is in sight"),
        (
            "start = tf.zeros_initializer()\nweight = tf.get_variable('weight', [], initializer=start)\n"
            "def provide(d):\n    return tf.contrib.slim.dataset_data_provider.DatasetDataProvider(d)\n",
            "DatasetDataProvider` builds queues of its own",
        ),
    ],
)
def test_a_note_names_the_cause_that_holds_the_data_back(tmp_path, code, reason):
    (tmp_path / "main.py").write_text(f"import tensorflow as tf\n{code}")
    (note,) = migrate_and_summarize(tmp_path).findings
    assert reason in note["message"]
