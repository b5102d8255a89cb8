import tensorflow as tf


def parse(line):
    _, _, temperature, humidity, rain = tf.io.decode_csv(line, [[0], [""], [0.0], [0.0], [0.0]])
    return tf.stack([temperature / 30, humidity / 100]), rain


def load(path):
    return tf.data.TextLineDataset(path).skip(1).map(parse).shuffle(20, seed=1).batch(8)
