import tensorflow as tf

value = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).make_one_shot_iterator().get_next()
total = 0
with tf.Session() as sess:
    for step in range(2):
        total += sess.run(value)
        print(total / step, total.dtype)
