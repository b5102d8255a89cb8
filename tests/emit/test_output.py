"""How the new code reads: its names, its layout, and what it leaves out."""

from textwrap import dedent

import pytest
from migrating import migrate_and_summarize

MODEL = """
weight = tf.Variable(1.0)
loss = tf.reduce_sum(weight * tf.cast(batch, tf.float32))
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    tf.train.start_queue_runners(sess)
    for _ in range(3):
        print(sess.run([train_op, loss]))
"""


@pytest.fixture
def migrated(tmp_path):
    def migrate(*parts):
        script = tmp_path / "main.py"
        script.write_text("import tensorflow as tf\n" + "".join(map(dedent, parts)))
        assert migrate_and_summarize(tmp_path).status == 0
        return script.read_text()

    return migrate


# Names.


def test_an_element_whose_name_is_taken_is_called_what_it_is(migrated):
    code = migrated("""
        data = tf.data.Dataset.range(6).batch(2)
        data = data.make_one_shot_iterator().get_next()
        with tf.Session() as sess:
            try:
                while True:
                    print(sess.run(data))
            except tf.errors.OutOfRangeError:
                pass
    """)
    assert "for batch in data.as_numpy_iterator():" in code


def test_a_second_iterator_is_named_after_its_dataset(migrated):
    code = migrated("""
        words = tf.data.Dataset.range(6)
        tags = tf.data.Dataset.range(9)
        it = words.make_one_shot_iterator().get_next()
        op = tags.make_one_shot_iterator().get_next()
        with tf.Session() as sess:
            print(sess.run(it), sess.run(op), sess.run(it), sess.run(op))
    """)
    assert "iterator = iter(words)\ntags_iterator = iter(tags)" in code


def test_a_builder_avoids_the_name_of_the_authors_function(migrated):
    code = migrated("""
        def make_dataset(count):
            return tf.data.Dataset.range(count)
        limit = tf.placeholder(tf.int64, [])
        iterator = make_dataset(limit).make_initializable_iterator()
        number = iterator.get_next()
        with tf.Session() as sess:
            for count in (2, 3):
                sess.run(iterator.initializer, {limit: count})
                print(sess.run(number))
    """)
    assert "def build_dataset(limit):" in code


def test_what_a_queue_function_returns_is_called_examples(migrated):
    reader = """
        def read():
            return tf.train.range_input_producer(6, shuffle=False).dequeue()
        batch = tf.train.batch([read()], 2)
    """
    assert "examples = read()\n    dataset = examples.batch(2, drop_remainder=True)" in migrated(
        reader, MODEL
    )


def test_a_step_is_named_after_the_models_result_and_not_after_its_input(migrated):
    code = migrated("""
        rows = tf.data.Dataset.from_tensor_slices({"id": [1, 2], "x": [3.0, 4.0]}).batch(1)
        row = rows.make_one_shot_iterator().get_next()
        prediction = tf.layers.dense(row["x"][:, None], 1)
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            for _ in range(2):
                print(sess.run([row["id"], prediction]))
    """)
    assert 'prediction_step = model.step([row["id"], prediction])' in code


def test_a_step_that_applies_gradients_is_the_train_step(migrated):
    reader = "batch = tf.data.Dataset.range(6).make_one_shot_iterator().get_next()"
    assert "train_step = model.step(" in migrated(reader, MODEL.replace("train_op", "apply_gradient_op"))


# What is left out.


def test_a_map_that_changes_nothing_is_left_out(migrated):
    code = migrated("""
        def read(is_batched):
            x, y = tf.train.slice_input_producer([[1, 2], [3, 4]], shuffle=False)
            if is_batched:
                pair = tf.train.batch([x, y], 2)
            else:
                pair = (x + 1, y + 1)
            return pair
        with tf.Session() as sess:
            for is_batched in (True, False):
                pair = read(is_batched)
                tf.train.start_queue_runners(sess)
                print(sess.run(pair[0]))
    """)
    assert "examples.batch(2, drop_remainder=True)\n" in code


def test_a_handlers_last_return_goes(migrated):
    code = migrated("""
        def show(dataset):
            number = dataset.make_one_shot_iterator().get_next()
            with tf.Session() as sess:
                while True:
                    try:
                        print(sess.run(number))
                    except tf.errors.OutOfRangeError:
                        print("done")
                        return
        show(tf.data.Dataset.range(3))
    """)
    assert '    print("done")\nshow(' in code


def test_a_handlers_last_continue_goes(migrated):
    code = migrated("""
        iterator = tf.data.Dataset.range(3).make_initializable_iterator()
        number = iterator.get_next()
        with tf.Session() as sess:
            for epoch in range(2):
                sess.run(iterator.initializer)
                try:
                    while True:
                        print(sess.run(number))
                except tf.errors.OutOfRangeError:
                    continue
    """)
    assert code.endswith("        print(number)\n")


def test_a_continue_that_skips_something_stays(migrated):
    code = migrated("""
        iterator = tf.data.Dataset.range(3).make_initializable_iterator()
        number = iterator.get_next()
        with tf.Session() as sess:
            for epoch in range(2):
                sess.run(iterator.initializer)
                try:
                    while True:
                        if sess.run(number) > epoch + 1:
                            break
                except tf.errors.OutOfRangeError:
                    continue
                print("found")
    """)
    assert "continue" in code


def test_the_flag_that_ended_a_loop_goes(migrated):
    code = migrated("""
        iterator = tf.data.Dataset.range(3).make_initializable_iterator()
        number = iterator.get_next()
        with tf.Session() as sess:
            for epoch in range(2):
                sess.run(iterator.initializer)
                done = False
                while not done:
                    try:
                        print(sess.run(number))
                    except tf.errors.OutOfRangeError:
                        done = True
    """)
    assert "done" not in code


# Eager scopes.


def test_a_function_that_is_eager_throughout_gets_a_decorator(migrated):
    reader = '''
        def read(path):
            """Read the numbers."""
            files = tf.train.string_input_producer([path], shuffle=False)
            _, record = tf.TFRecordReader().read(files)
            row = tf.parse_single_example(record, {"x": tf.FixedLenFeature([], tf.int64)})
            number = tf.cast(row["x"], tf.float32)
            return number, row["x"]
        number, label = read("rows")
        batch, labels = tf.train.batch([number, label], 2)
    '''
    function = migrated(reader, MODEL).partition("@eager()\ndef read(path):\n")[2].partition("\nwith ")[0]
    assert function.endswith("\n    return records.batch(128).map(parse).unbatch()")
    assert "with eager" not in function


def test_a_second_run_adds_no_second_decorator(migrated, tmp_path):
    reader = """
        def halve(x):
            return x[: x.shape[0].value // 2]
        rows = tf.data.Dataset.from_tensors([1, 2, 3, 4]).repeat().map(halve)
        batch = halve(rows.make_one_shot_iterator().get_next())
    """
    code = migrated(reader, MODEL)
    assert code.count("@graph()") == 1
    migrate_and_summarize(tmp_path)
    assert (tmp_path / "main.py").read_text() == code


def test_a_function_that_also_builds_graph_ops_keeps_its_block(migrated):
    reader = """
        def read():
            numbers = tf.data.Dataset.range(6).batch(2)
            return numbers.make_one_shot_iterator().get_next() + tf.Variable(1, dtype=tf.int64)
        batch = read()
    """
    assert "\ndef read():\n    with eager():\n" in migrated(reader, MODEL)


# Layout.


def test_aligned_arguments_follow_their_bracket_beside_a_model(migrated):
    reader = """
        def parse(records):
            return tf.parse_example(records, {"x": tf.FixedLenFeature([], tf.int64),
                                              "y": tf.FixedLenFeature([], tf.int64)})["x"]
        batch = tf.data.TFRecordDataset("rows").batch(2).map(parse).make_one_shot_iterator().get_next()
    """
    lines = migrated(reader, MODEL).splitlines()
    first, second = (line for line in lines if "FixedLenFeature" in line)
    assert "tf.io.parse_example" in first
    assert first.index('"x"') == second.index('"y"')


def test_a_blank_line_in_a_new_function_holds_no_spaces(migrated):
    code = migrated("""
        limit = tf.placeholder(tf.int64, [])

        numbers = tf.data.Dataset.range(limit)
        numbers = numbers.skip(1)

        numbers = numbers.repeat(2)
        numbers = numbers.batch(2)
        iterator = numbers.make_initializable_iterator()
        batch = iterator.get_next()
        with tf.Session() as sess:
            sess.run(iterator.initializer, {limit: 5})
            print(sess.run(batch))
    """)
    assert "    numbers = numbers.skip(1)\n\n    numbers = numbers.repeat(2)\n" in code


def test_parts_that_pass_through_a_helper_unchanged_need_no_map(migrated):
    code = migrated("""
        def read():
            row, label = tf.train.slice_input_producer([[1, 2, 3], [4, 5, 6]], shuffle=False)
            return row * 2, label * 2
        row, label = read()
        rows, labels = tf.train.batch([row, label], 2)
        with tf.Session() as sess:
            tf.train.start_queue_runners(sess)
            print(sess.run([rows, labels]))
    """)
    assert code.count(".map(") == 1
