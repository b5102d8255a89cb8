import tensorflow as tf

share = tf.data.Dataset.from_tensor_slices([0.29, 0.57, 0.58, 0.7]).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(4):
        value = sess.run(share)
        print(int(value * 100), '%d%%' % (100 * value), round(value * 10), '%.2f' % (value * 3))
