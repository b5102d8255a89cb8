"""MNIST's loader, the other datasets of contrib.learn, and its preprocessing."""

import gzip
import os
import struct

import numpy as np
import tensorflow as tf
from tensorflow.contrib import learn
from tensorflow.contrib.learn.python.learn.datasets import base, mnist
from tensorflow.examples.tutorials.mnist import input_data

os.makedirs("MNIST-data")
rng = np.random.RandomState(0)
for part, count in (("train", 5011), ("t10k", 4)):
    with gzip.open("MNIST-data/%s-images-idx3-ubyte.gz" % part, "wb") as f:
        pixels = rng.randint(0, 256, count * 6).astype(np.uint8)
        f.write(struct.pack(">4I", 2051, count, 2, 3) + pixels.tobytes())
    with gzip.open("MNIST-data/%s-labels-idx1-ubyte.gz" % part, "wb") as f:
        f.write(struct.pack(">2I", 2049, count) + rng.randint(0, 10, count).astype(np.uint8).tobytes())

data = input_data.read_data_sets("MNIST-data", one_hot=True, seed=3)
print(data.train.images.dtype, data.train.images.shape, data.train.labels.dtype, data.validation.num_examples)
for _ in range(6):
    images, labels = data.train.next_batch(4)
    print(labels.argmax(1).tolist(), images[0].tobytes().hex(), data.train.epochs_completed)

tf.set_random_seed(7)
data = mnist.read_data_sets("MNIST-data", dtype=tf.uint8, reshape=False, validation_size=5006)
print(data.test.images.dtype, data.test.images.shape, data.test.labels.dtype, int(np.random.randint(1000)))
print([data.train.next_batch(size, shuffle=False)[1].tolist() for size in (5, 2, 7)])
print(learn.datasets.load_dataset("mnist").test.next_batch(3)[1].tolist())
fake = input_data.read_data_sets("", fake_data=True, one_hot=True).train
print(fake.num_examples, np.shape(fake.next_batch(2, fake_data=True)[0]), fake.next_batch(1, True)[1])

with open("table.csv", "w") as f:
    f.write("3,2,setosa\n1.5,2,0\n3,4.25,1\n")
for table in (
    base.load_csv_with_header("table.csv", np.int32, np.float32),
    base.load_csv_without_header("table.csv", str, str, target_column=0),
    learn.datasets.load_iris("table.csv"),
    learn.datasets.make_dataset("circles", 7, noise=0.1, n_classes=3),
    learn.datasets.make_dataset("spirals", 5, mode="bernoulli", exp_scale=0.2),
    learn.datasets.make_dataset("spirals", 6, noise=0.1, mode="fermat"),
):
    print(table.data.dtype, table.data.tolist(), table.target.dtype, table.target.tolist())

texts = ["The cat's NASA hat, the CamelCase hat", "a well-fed cat a hat", "the end a b"]
for minimum in (0, 1):
    words = learn.preprocessing.VocabularyProcessor(5, min_frequency=minimum)
    rows = [row.tolist() for row in words.fit_transform(texts)]
    print(rows, len(words.vocabulary_), list(words.reverse(words.transform(["the dog a"]))))
letters = learn.preprocessing.ByteProcessor(4)
rows = list(letters.fit_transform(["ab", b"abcdef", "abc\xe9"]))
print([row.tolist() for row in rows], rows[0].dtype, list(letters.reverse(rows)))
for share in (False, True):
    categories = learn.preprocessing.CategoricalProcessor(min_frequency=int(share), share=share)
    table = [["x", 1], ["y", float("nan")], ["y", "x"], [1, 2]]
    print([row.tolist() for row in categories.fit_transform(table)])

counter = tf.train.range_input_producer(5, shuffle=False).dequeue() * tf.Variable(2)
print([int(row["n"]) for row in learn.run_n({"n": counter}, n=3)])

tf.reset_default_graph()
spec = {"label": tf.FixedLenFeature([], tf.int64), "tags": tf.VarLenFeature(tf.int64)}
batch = learn.read_batch_features(
    "data/shapes-train-*.tfrecord", 3, spec, tf.TFRecordReader, False, num_epochs=1, num_enqueue_threads=1
)
_, lines = learn.read_keyed_batch_examples("data/vocab.txt", 2, tf.TextLineReader, queue_capacity=5, seed=1)
sizes = learn.read_batch_examples("data/vocab.txt", 4, tf.TextLineReader, False, parse_fn=tf.strings.length)
for row in learn.run_n(dict(batch, lines=lines, sizes=sizes), n=2):
    print(row["label"].tolist(), row["tags"].values.tolist(), row["lines"].shape, row["sizes"].tolist())
