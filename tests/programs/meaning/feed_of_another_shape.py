import tensorflow as tf

pair = tf.placeholder(tf.int32, [2])
total = tf.reduce_sum(pair)
with tf.Session() as sess:
    for values in [1, 2], [1, 2, 3]:
        try:
            print(int(sess.run(total, {pair: values})))
        except ValueError:
            print("refused")
