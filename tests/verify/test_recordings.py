"""Samples, and the recordings that users keep."""

import json
import zipfile
from pathlib import Path

import migrations as right
import pytest
from pairs import Pair, drained, with_prelude

from migrate_tfdata.verify import assert_equivalent
from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.text import describe

STORED = Path(__file__).with_name("format_1.recording")


_PARSE = """
        def parse(record):
            row = tf.io.parse_single_example(record, {
                "a": tf.io.FixedLenFeature([], tf.string),
                "b": tf.io.FixedLenFeature([], tf.string),
                "c": tf.io.FixedLenFeature([], tf.string),
                "count": tf.io.FixedLenFeature([], tf.string),
                "tags": tf.io.VarLenFeature(tf.int64),
                "point": tf.io.FixedLenFeature([2], tf.float32),
            })
            raw = tf.reshape(tf.io.decode_raw(row["c"], tf.float32), [3, 5])
            images = tf.image.decode_jpeg(row["a"], 3), tf.image.decode_png(row["b"], 1)
            return images, raw, tf.strings.to_number(row["count"]), row["tags"], row["point"]
        """
_FILES = "tf.data.Dataset.list_files('/no/such/train-*.tfrecord')"
SAMPLED = with_prelude(_PARSE, drained(f"tf.data.TFRecordDataset({_FILES}, 'GZIP').map(parse).batch(8)"))


def test_samples_stand_in_for_missing_data_and_travel_with_a_recording(tmp_path: Path) -> None:
    outcome = SAMPLED.check(tmp_path, samples=True, record=Path("old.recording"))

    assert (outcome.verdict, outcome.elements) == (Verdict.EQUIVALENT, 10), describe(outcome)
    assert {path.name for path in tmp_path.iterdir()} == {"old.py", "new.py", "old.recording"}

    SAMPLED.with_new('row["a"], 3', 'row["a"], 3, dct_method="INTEGER_ACCURATE"').write(tmp_path)
    (tmp_path / "old.py").unlink()
    (difference,) = check(Request("new.py", against="old.recording", cwd=tmp_path)).differences
    assert difference.feature == "element[0][0]"


def test_samples_feed_a_queue_and_leave_real_files_alone(tmp_path: Path) -> None:
    (tmp_path / "train.tfrecord").write_bytes(b"mine")
    old = """
        _, record = tf.TFRecordReader().read(tf.train.string_input_producer(["train.tfrecord"], 1))
        batch = tf.train.batch([parse(record)[1]], 8)
        with tf.train.MonitoredSession() as sess:
            while True:
                sess.run(batch)
        """
    new = drained("tf.data.TFRecordDataset('train.tfrecord').map(lambda r: parse(r)[1]).batch(8, True)").new

    outcome = with_prelude(_PARSE, Pair(old, new)).check(tmp_path, samples=True)

    assert (outcome.verdict, outcome.elements) == (Verdict.EQUIVALENT, 4), describe(outcome)
    assert (tmp_path / "train.tfrecord").read_bytes() == b"mine"


# The stored recording is of this pair's old side. It must never be made again, since users keep theirs.
RECORDED = drained(
    "tf.data.Dataset.range(10).shuffle(6).batch(4).map("
    "lambda n: {'id': n, 'name': tf.as_string(n), 'noise': tf.random.uniform([2]), "
    "'large': tf.one_hot(n, 20000), 'mask': tf.one_hot(n, 20000, dtype=tf.uint8)})"
)


def test_recording_of_format_1_from_real_tf1_still_opens(tmp_path: Path) -> None:
    RECORDED.write(tmp_path)

    outcome = assert_equivalent("new.py", against=STORED, cwd=tmp_path)

    assert (outcome.baseline.name, outcome.elements) == ("TensorFlow 1.15.5", 3)
    RECORDED.with_new("shuffle(6)", "shuffle(7)").write(tmp_path)
    assert check(Request("new.py", against=str(STORED), cwd=tmp_path)).verdict is Verdict.DIFFERENT


def test_recording_of_a_model_by_release_0_1_0_is_compared_on_its_data(tmp_path: Path) -> None:
    against = str(STORED.with_name("format_1_model.recording"))
    right.EAGER_MODEL.write(tmp_path)

    outcome = assert_equivalent("new.py", against=against, cwd=tmp_path)

    assert (outcome.elements, outcome.not_reached) == (6, ("the model's variables and results",))
    right.EAGER_MODEL.with_new("x / 10", "x / 11").write(tmp_path)
    assert check(Request("new.py", against=against, cwd=tmp_path)).verdict is Verdict.DIFFERENT


def test_recording_may_spell_out_the_path_of_the_project(tmp_path: Path) -> None:
    """Release 0.1.0 recorded such a path as it was, if the program had read it from a list of files."""
    pair = drained(f"tf.data.Dataset.from_tensors({str(tmp_path / 'cat.jpg')!r})")
    pair.check(tmp_path, record=Path("portable"))
    with zipfile.ZipFile(tmp_path / "portable") as stored, zipfile.ZipFile(tmp_path / "plain", "w") as plain:
        events = stored.read("events.jsonl").decode()
        assert "<project>/cat.jpg" in events
        plain.writestr("recording.json", stored.read("recording.json"))
        plain.writestr("events.jsonl", events.replace("<project>", str(tmp_path)))

    assert assert_equivalent("new.py", against="plain", cwd=tmp_path).elements == 1


@pytest.mark.parametrize(
    ("header", "events", "problem"),
    [
        ({"format": 3}, "", "upgrade migrate-tfdata"),
        ({"pinning": None}, "", "damaged"),
        ({}, '{"event": "take"}\n', "damaged"),
        ({}, "", "took no element"),
    ],
)
def test_unusable_recording_gets_a_message(
    header: dict[str, object], events: str, problem: str, tmp_path: Path
) -> None:
    RECORDED.write(tmp_path)
    with zipfile.ZipFile(STORED) as stored, zipfile.ZipFile(tmp_path / "changed", "w") as changed:
        changed.writestr("recording.json", json.dumps(json.loads(stored.read("recording.json")) | header))
        changed.writestr("events.jsonl", events)

    assert problem in str(check(Request("new.py", against="changed", cwd=tmp_path)).problem)
