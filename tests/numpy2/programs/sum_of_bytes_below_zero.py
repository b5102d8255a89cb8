import tensorflow as tf

pixels = tf.data.Dataset.from_tensors(tf.constant([200, 100], tf.uint8)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(pixels).sum() - 1000)
