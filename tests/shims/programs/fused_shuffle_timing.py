"""What a seeded shuffle and repeat reads, and when: errors, side effects and state shared with the loop."""

import hashlib

import tensorflow as tf

Dataset = tf.data.Dataset


def drain(dataset, log, most=None):
    element = dataset.make_one_shot_iterator().get_next()
    with tf.Session() as sess:
        while most is None or len(log) < most:
            try:
                log.append(sess.run(element).tolist())
            except tf.errors.OutOfRangeError:
                break
            except tf.errors.OpError as error:
                log.append(type(error).__name__)
    return log


def show_reads(lengths, buffer_size, count):
    log, epochs = [], iter(lengths)

    def numbers():
        for number in range(next(epochs)):
            log.append("r%d" % number)
            yield number

    dataset = Dataset.from_generator(numbers, tf.int64).shuffle(buffer_size, seed=2).repeat(count)
    print(*drain(dataset.map(lambda number: number + 100), log, 60))


show_reads([5, 5], 3, 2)
show_reads([2] * 99, 50, None)
show_reads([1, 6, 0, 1, 1, 2], 9, 6)
show_reads([0], 4, None)


def show_errors(dataset, most=None):
    log = drain(dataset, [], most)
    errors = [(place, entry) for place, entry in enumerate(log) if isinstance(entry, str)]
    print(len(log), errors, hashlib.md5(repr(log).encode()).hexdigest())


def parsed(length, *bad):
    texts = ["bad" if number in bad else str(number) for number in range(length)]
    return Dataset.from_tensor_slices(texts).map(lambda text: tf.string_to_number(text, tf.int32))


with tf.python_io.TFRecordWriter("cut.tfrecord") as writer:
    for number in range(1500):
        writer.write(b"x" * (number % 50))
with open("cut.tfrecord", "r+b") as file:
    file.truncate(len(file.read()) - 3)

show_errors(parsed(20, 0, 7, 8, 19).shuffle(4, seed=1).repeat(2))
show_errors(parsed(2600, 2100).shuffle(300, seed=1).repeat(2).batch(100))
show_errors(parsed(20, 7).map(tf.range).shuffle(4, seed=1).repeat(2).apply(tf.contrib.data.ignore_errors()))
cut = tf.data.TFRecordDataset("cut.tfrecord").shuffle(10, seed=1).repeat(2)
show_errors(cut.map(tf.strings.length).batch(100))
show_errors(tf.data.TextLineDataset("missing.txt").shuffle(10, seed=1).repeat(), most=3)
show_errors(Dataset.range(9).shuffle(9, seed=4).map(lambda n: 9 // n).shuffle(3, seed=1).repeat(3))
