import tensorflow as tf
from compat_shims.data import fresh_shuffle


def parse(line):
    _, _, temperature, humidity, rain = tf.io.decode_csv(line, [[0], [""], [0.0], [0.0], [0.0]])
    return tf.stack([temperature / 30, humidity / 100]), rain


def load(path):
    return tf.data.TextLineDataset(path).skip(1).map(parse).apply(fresh_shuffle(20, seed=1)).batch(8)
