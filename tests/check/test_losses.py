"""The check objects when the new code lacks anything but TF1 plumbing."""

import zlib

import pytest
from checking import objections
from mutations import judged_mutants
from tf1_programs import find_programs

OLD = """\
import tensorflow as tf

pair = tf.data.Dataset.range(6).batch(2).make_one_shot_iterator().get_next()
doubled = pair * 2
unused = tf.square(pair)
seen = 0  # Rows so far.
with tf.Session() as sess:
    sess.run(tf.tables_initializer())
    while True:
        try:
            rows = sess.run(doubled)
        except tf.errors.OutOfRangeError:
            break
        if rows[0]:
            seen += len(rows)
        else:
            print("first")
print("rows", seen)
"""
NEW = """\
import tensorflow as tf

seen = 0  # Rows so far.
for pair in tf.data.Dataset.range(6).batch(2):
    doubled = pair * 2
    rows = doubled.numpy()
    if rows[0]:
        seen += len(rows)
    else:
        print("first")
print("rows", seen)
"""


def test_plumbing_and_ops_that_no_run_needs_may_go():
    assert objections(OLD, NEW) == []


@pytest.mark.parametrize(
    ("dropped", "lost"),
    [
        ('print("rows", seen)\n', '`print("rows", seen)`'),
        ('    else:\n        print("first")\n', '`print("first")`'),
        ("  # Rows so far.", "the comment `# Rows so far.`"),
        (".batch(2)", "`pair = tf.data.Dataset.range(6).batch(2).make_one_shot_itera...`"),
        (" * 2", "`doubled = pair * 2`"),
    ],
)
def test_anything_else_may_not(dropped, lost):
    assert objections(OLD, NEW.replace(dropped, "")) == [f"{lost} would be lost"]


def test_a_module_that_keeps_its_session_keeps_its_plumbing():
    new = OLD.replace("tensorflow", "compat_shims.v1").replace("    sess.run(tf.tables_initializer())\n", "")
    assert objections(OLD, new) == ["`sess.run(tf.tables_initializer())` would be lost"]


def test_an_import_may_go_only_with_all_its_uses():
    private = "from tensorflow.python.util import nest\n"
    probe = "try:\n    flatten = nest.flatten\nexcept NameError:\n    flatten = list\n"
    old = f"import tensorflow as tf\n{private}{probe}"
    assert objections(old, old.replace(private, "").replace("nest.", "tf.nest.")) == []
    assert objections(old, old.replace(private, "")) == [f"`{private.strip()}` would be lost"]


def test_a_tensor_is_computed_anew_for_each_element():
    old = (
        OLD.partition("unused")[0]
        + "sess = tf.Session()\nprint(sess.run(doubled))\nprint(sess.run(doubled))\n"
    )
    step = "pair = next(pairs)\ndoubled = pair * 2\nprint(doubled.numpy())\n"
    start = f"import tensorflow as tf\npairs = iter(tf.data.Dataset.range(6).batch(2))\n{step}"
    assert objections(old, start + step) == []
    assert objections(old, start + step.replace("doubled = pair * 2\n", "")) == [
        "`doubled` would belong to an earlier element"
    ]


def test_a_renamed_function_may_have_a_namesake_in_the_module():
    old = (
        "import tensorflow as tf\ndef tf_record_iterator(path):\n"
        "    for record in tf.python_io.tf_record_iterator(path):\n        yield record\n"
    )
    new = old.replace("python_io.tf_record_iterator(path)", "data.TFRecordDataset(path).as_numpy_iterator()")
    assert objections(old, new) == []


@pytest.mark.parametrize("name", ["batch", "data"])
def test_an_attribute_may_be_named_like_a_part_of_tensorflow(name):
    start = "import tensorflow as tf\nclass Rows:\n    def __init__(self):\n"
    dataset = "tf.data.Dataset.range(4).batch(2)"
    old = (
        f"{start}        self.{name} = {dataset}.make_one_shot_iterator().get_next()\n"
        f"print(tf.Session().run(Rows().{name}))\n"
    )
    new = f"{start}        self.rows = {dataset}\nprint(next(iter(Rows().rows)).numpy())\n"
    assert objections(old, new) == []


# `scripts/mutate_outputs.py` tries all the programs. A sample by name stays the same when one is added.
SAMPLE = [program for program in find_programs() if zlib.crc32(program.name.encode()) % 6 == 0]
# The check takes a store of a graph value into a dict for plumbing.
KNOWN_GAPS = {
    "flows/fetch_list_grows_on_log_steps": [
        "if step % args.log_every == 0:",
        "fetches['residues'] = residues",
    ],
    "flows/plumbing_in_holders": ["parts['data'] = tf.data.Dataset.range(6)"],
}


@pytest.mark.parametrize("program", SAMPLE, ids=lambda program: program.name)
def test_no_line_of_the_author_can_be_dropped_from_a_right_output(program, tmp_path):
    """The codemod's own lines and copies are left out: the old text does not say how many there must be."""
    judged = judged_mutants(program, tmp_path)
    missed = [mutant.dropped for mutant, is_authors, is_noticed in judged if is_authors and not is_noticed]
    assert missed == KNOWN_GAPS.get(program.name, [])


def test_a_comment_may_go_only_with_the_plumbing_that_it_stands_on():
    old = OLD.replace("with tf.S", "# Open a session.\nwith tf.S").replace("lizer())", "lizer())  # Tables.")
    assert objections(old, NEW) == []
    apart = old.replace("# Open a session.\n", "# Open a session.\n\n")
    assert objections(apart, NEW) == ["the comment `# Open a session.` would be lost"]


def test_an_outlined_function_gives_a_fed_value_its_type():
    old = (
        "import tensorflow as tf\ngain = tf.placeholder(tf.float32)\nloud = gain * 2\n"
        "print(tf.Session().run(loud, {gain: 1}))\n"
    )
    new = (
        "import tensorflow as tf\ndef compute_loud(gain):\n    return gain * 2\n"
        "print(compute_loud(tf.constant(1, tf.float32)).numpy())\n"
    )
    assert objections(old, new) == []
    assert objections(old, new.replace("tf.constant(1, tf.float32)", "1")) == [
        "`gain = tf.placeholder(tf.float32)` would be lost"
    ]


def test_an_item_of_a_result_may_go_if_no_run_needs_it():
    start, dataset = "import tensorflow as tf\ndef read():\n", "tf.data.Dataset.range(3)"
    old = (
        f"{start}    label = {dataset}.make_one_shot_iterator().get_next()\n"
        "    marks = tf.one_hot(label, 3)\n    return marks, label\n"
        "hot, plain = read()\nprint(tf.Session().run(plain))\n"
    )
    new = f"{start}    return {dataset}\nprint(next(iter(read())).numpy())\n"
    assert objections(old, new) == []
    assert objections(old.replace("run(plain)", "run(hot)"), new) == [
        "`marks = tf.one_hot(label, 3)` would be lost"
    ]


def test_the_break_of_a_coordinator_is_not_taken_for_another():
    start = "import tensorflow as tf\n{}for step in range(9):\n"
    leave = "    if step == 3:\n        break\n"
    old = start.format("coord = tf.train.Coordinator()\n") + "    if coord.should_stop():\n        break\n"
    assert objections(old + leave, start.format("") + leave) == []
    assert objections(old + leave, start.format("") + leave.replace("break", "pass"))
