import tensorflow as tf
from compat_shims.data import fresh

dataset = tf.data.Dataset.range(6)
dataset = fresh(lambda: dataset.shuffle(6, seed=5)).batch(4)
for epoch in range(2):
    for numbers in dataset.as_numpy_iterator():
        print(epoch, numbers.tolist())
