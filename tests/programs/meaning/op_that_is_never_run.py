# native beside a graph
import tensorflow as tf

table = tf.constant([10, 20, 30])
beyond = tf.gather(table, tf.size(table))
number = tf.data.Dataset.range(2).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(int(sess.run(number)), int(sess.run(number)))
