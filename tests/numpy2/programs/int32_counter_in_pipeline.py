import tensorflow as tf

step = tf.data.Dataset.from_tensor_slices(tf.range(70000, 70002)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(2):
        i = sess.run(step)
        print(i * 50000, i ** 2)
