import tensorflow as tf

peak = tf.reduce_max(tf.data.Dataset.from_tensors([1.0, 4.0]).make_one_shot_iterator().get_next())
with tf.Session() as sess:
    limit = sess.run(peak) * 2
    print(sess.run(tf.constant(limit)).dtype)
