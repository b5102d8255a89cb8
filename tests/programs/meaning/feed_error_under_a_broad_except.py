
import tensorflow as tf

pair = tf.placeholder(tf.int32, [2])
number = tf.data.Dataset.range(4).make_one_shot_iterator().get_next()
total = tf.cast(number, tf.int32) + tf.reduce_sum(pair)
with tf.Session() as sess:
    for value in ([1, 2], [1, 2, 3], [4, 4]):
        try:
            print(int(sess.run(total, {pair: value})))
        except Exception:
            print("refused")
