import tensorflow as tf2
import compat_shims.v1 as tf
from compat_shims import eager, graph_iterator
from compat_shims.data import shuffle_then_repeat

with eager():
    dataset = (
        tf2.data.Dataset.range(6)
        .apply(shuffle_then_repeat(4, seed=1, count=2))
        .map(lambda x: tf2.cast(x, tf2.float32))
        .batch(5)
    )
iterator = graph_iterator(dataset)
x = iterator.get_next()
weight = tf.get_variable("weight", initializer=0.0)
loss = tf.reduce_mean((weight * x - 2 * x) ** 2)
train_op = tf.train.GradientDescentOptimizer(0.02).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(2):
        sess.run(iterator.initializer)
        while True:
            try:
                _, value = sess.run([train_op, loss])
            except tf.errors.OutOfRangeError:
                break
            print(epoch, "%.4f" % value)
