"""A dataset's function was traced with the value of its time, also for later passes."""
import tensorflow as tf

factor = 2


def on_epoch_end(_):
    global factor
    factor *= 5


dataset = tf.data.Dataset.range(4).map(lambda n: n * factor).shuffle(4, seed=1).batch(4)
iterator = dataset.make_initializable_iterator()
batch = iterator.get_next()
total = tf.reduce_sum(batch) + factor
with tf.Session() as sess:
    for epoch in range(2):
        sess.run(iterator.initializer)
        print(int(sess.run(total)))
        list(map(on_epoch_end, [epoch]))
