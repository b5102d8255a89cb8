"""A program for each outcome, and the means to put them in the working directory."""

from pathlib import Path

NATIVE = """\
import tensorflow as tf

dataset = tf.data.Dataset.range(6).shuffle(4, seed=3).repeat(2)
number = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(number))
"""
LOOPED = """\
import tensorflow as tf

number = tf.data.Dataset.range(6).make_one_shot_iterator().get_next()
total = tf.Variable(0, dtype=tf.int64)
with tf.Session() as sess:
    sess.run(total.initializer)
    print(sess.run(total.assign_add(number)))
"""
BRIDGED = """\
import tensorflow as tf

number = tf.data.Dataset.range(6).make_one_shot_iterator().get_next()
step = tf.Variable(0, dtype=tf.int64).assign_add(number)
with tf.train.MonitoredSession() as sess:
    print(sess.run(step))
"""
MANUAL = """\
import tensorflow as tf

topics = ["numbers"]
number = tf.contrib.kafka.KafkaDataset(topics).make_one_shot_iterator().get_next()
"""
RENAMED = "import tensorflow as tf\n\nprint(tf.log(1.0))\n"
EACH_OUTCOME = {
    "native.py": NATIVE,
    "looped.py": LOOPED,
    "bridged.py": BRIDGED,
    "shimmed.py": NATIVE.replace("get_next()", "get_next()  # migrate-tfdata: ignore[R301, R310]"),
    "manual.py": MANUAL,
    "plain.py": "print(1)\n",
}


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read(name):
    return Path(name).read_bytes().decode()
