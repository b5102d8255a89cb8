# shimmed
import tensorflow as tf

small, large = tf.data.Dataset.range(3).map(lambda n: (n, n * 10)).make_one_shot_iterator().get_next()
labels = {}
labels[small] = "small"
labels[large] = "large"
with tf.Session() as sess:
    for tensor in (small, large):
        print(labels[tensor], int(sess.run(tensor)))
