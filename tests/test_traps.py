"""Each sample in samples/traps fails as it is, and runs once the codemod or its advice has fixed it."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from migrating import migrate_and_summarize
from tf1_programs import SAMPLES, Program

REVIEWS = (SAMPLES / "data" / "reviews.txt").read_text().splitlines()
LENGTHS = [[len(review) for review in REVIEWS[start : start + 6]] for start in (0, 6, 12)]


@pytest.fixture
def sample(tmp_path):
    return lambda name: Program(SAMPLES / "traps" / f"{name}.py").copy_to(tmp_path)


@pytest.fixture
def output_of(tmp_path, script_runner):
    def output_of(script: Path) -> list[str]:
        run = script_runner.run(script, tmp_path)
        assert run.exit_code == 0, run.stderr
        return run.stdout.splitlines()

    return output_of


@pytest.fixture
def error_of(tmp_path_factory, script_runner):
    def error_of(script: Path) -> str:
        # Elsewhere, so that what the failed run writes is not in the way.
        folder = tmp_path_factory.mktemp("failing")
        run = script_runner.run(Program(script).copy_to(folder), folder)
        assert run.exit_code == 1, run.stdout
        return run.stderr

    return error_of


def reported(script: Path) -> list[tuple[str, str]]:
    """The traps that need a person, each with its line of code."""
    lines = script.read_text().splitlines()
    summary = migrate_and_summarize(script)
    traps = [found for found in summary.findings if found["code"].startswith("T")]
    assert summary.status == (1 if traps else 0), summary.findings
    return [(found["code"], lines[found["line"] - 1].strip()) for found in traps]


def assert_settled(script: Path) -> None:
    code = script.read_text()
    assert reported(script) == []
    assert script.read_text() == code


def edit(script: Path, old: str, new: str) -> None:
    assert old in script.read_text()
    script.write_text(script.read_text().replace(old, new))


def test_a_loop_in_a_session_is_fixed(sample, error_of, output_of):
    script = sample("loop_in_session")
    assert "RuntimeError" in error_of(script)

    assert reported(script) == []

    assert "    for batch in batches(dataset):\n" in script.read_text()
    assert output_of(script) == [str(sum(map(len, REVIEWS[:end]))) for end in (6, 12, 18)]
    assert_settled(script)


def test_numbered_dicts_from_a_loop_in_a_session_train_a_model(tmp_path, output_of):
    script = tmp_path / "main.py"
    script.write_text(
        "import tensorflow as tf\n\n"
        "x = tf.placeholder(tf.float32, [])\n"
        "weight = tf.Variable(0.0)\n"
        "train_op = tf.train.GradientDescentOptimizer(1.0).minimize(weight * x)\n"
        "dataset = tf.data.Dataset.from_tensor_slices({'x': [1.0, 2.0, 4.0]})\n"
        "with tf.Session() as sess:\n"
        "    sess.run(tf.global_variables_initializer())\n"
        "    for number, row in enumerate(dataset.take(2)):\n"
        "        sess.run(train_op, {x: row['x'] * 2})\n"
        "        print(number, row['x'].numpy(), sess.run(weight))\n"
    )
    assert reported(script) == []
    assert output_of(script) == ["0 1.0 -2.0", "1 2.0 -6.0"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("add, {lengths: batch}", "batch * 2", id="an element is fetched"),
        pytest.param("{lengths: batch}))", "{lengths: [1]}), (batch + 1).numpy())", id="eager arithmetic"),
        pytest.param(".batch(6)", ".batch(tf.cast(total, tf.int64))", id="the dataset reads the graph"),
    ],
)
def test_a_loop_in_a_session_that_needs_tensors_is_reported(sample, old, new):
    script = sample("loop_in_session")
    edit(script, old, new)
    assert reported(script) == [("T401", "for batch in dataset:")]


def test_a_spec_without_the_batch_axis_is_dropped(sample, error_of, output_of):
    script = sample("load_with_wrong_spec")
    assert "InvalidArgumentError" in error_of(script)

    assert reported(script) == []

    assert "experimental" not in script.read_text()
    assert output_of(script) == [str(batch) for batch in LENGTHS]
    assert_settled(script)


def test_k_folds_are_padded_and_never_overlap(sample, error_of, output_of):
    script = sample("k_fold_windows")
    assert "TypeError" in error_of(script)

    assert reported(script) == []

    splits = defaultdict(list)
    for line in output_of(script):
        fold, name, batch, width = re.fullmatch(
            r"fold (\d), (.+): (.+), padded to (\d+) words", line
        ).groups()
        numbers = json.loads(batch)
        assert int(width) == max(len(REVIEWS[number].split()) for number in numbers)
        splits[int(fold), name] += numbers
    everything = list(range(len(REVIEWS)))
    assert sorted(number for fold in range(3) for number in splits[fold, "held out"]) == everything
    for fold in range(3):
        assert len(splits[fold, "held out"]) == 6
        assert sorted(splits[fold, "train"] + splits[fold, "held out"]) == everything
    assert_settled(script)


def test_a_generator_gets_its_length(sample, error_of, output_of):
    script = sample("generator_length")
    assert "TypeError" in error_of(script)

    assert reported(script) == []

    assert output_of(script) == ["steps per epoch: 2", "[b'Coast', b'Hills']", "[b'Valley']"]
    assert_settled(script)


def test_a_stale_checkpoint_is_reported_at_the_restore(sample, error_of, output_of):
    script = sample("stale_checkpoint")
    original = script.read_text()
    assert "incompatible tensor" in error_of(script)

    assert reported(script) == [("T405", "checkpoint.restore(manager.latest_checkpoint)")]

    assert script.read_text() == original
    edit(script, '"checkpoints"', 'f"checkpoints-{review_count}"')
    sizes = {count: len({word for review in REVIEWS[:count] for word in review.split()}) for count in (18, 2)}
    assert output_of(script) == [f"{count} reviews, {size} words" for count, size in sizes.items()]
    assert_settled(script)


RIGHT_CODE = {
    "eager loop": """
for number in tf.data.Dataset.range(3):
    print(number.numpy())
""",
    "save and load with the batch axis": """
tf.data.Dataset.range(8).batch(4).save("numbers")
loaded = tf.data.Dataset.load("numbers", tf.TensorSpec([None], tf.int64))
""",
    "saves to two folders": """
numbers = tf.data.Dataset.range(8)
numbers.take(6).save("train")
numbers.skip(6).save("test")
""",
    "unpacked windows": """
pairs = tf.data.Dataset.from_tensor_slices(([1, 2, 3, 4], [5, 6, 7, 8]))
for left, right in pairs.window(2):
    print(list(left.as_numpy_iterator()), right.element_spec)
""",
    "windows of single tensors": """
for window in tf.data.Dataset.range(6).window(2):
    print(list(window.as_numpy_iterator()))
""",
    "ragged rows made dense": """
rows = tf.data.Dataset.from_tensor_slices(tf.ragged.constant([[1], [2, 3]]))
print(list(rows.map(lambda row: row).padded_batch(2).as_numpy_iterator()))
""",
    "generator with a stated length": """
dataset = tf.data.Dataset.from_generator(lambda: range(3), output_signature=tf.TensorSpec([], tf.int64))
print(len(dataset.apply(tf.data.experimental.assert_cardinality(3))))
""",
    "take that does not feed the vocabulary": """
lines = tf.data.TextLineDataset("reviews.txt")
encoder = tf.keras.layers.TextVectorization()
encoder.adapt(lines)
tf.train.Checkpoint(encoder=encoder).restore(tf.train.latest_checkpoint("checkpoints"))
for count in (2, 5):
    print(list(lines.take(count).as_numpy_iterator()))
""",
}


@pytest.mark.parametrize("body", RIGHT_CODE.values(), ids=RIGHT_CODE)
def test_right_code_gets_no_finding(body, tmp_path):
    script, code = tmp_path / "main.py", f"import tensorflow as tf\n{body}"
    script.write_text(code)

    summary = migrate_and_summarize(script)

    assert (summary.status, summary.findings) == (0, [])
    assert script.read_text() == code
