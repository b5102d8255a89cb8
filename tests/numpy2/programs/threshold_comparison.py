import tensorflow as tf

score = tf.data.Dataset.from_tensor_slices([0.1, 0.3, 0.7, 0.9]).make_one_shot_iterator().get_next()
LIMIT = 0.7
with tf.Session() as sess:
    for _ in range(4):
        value = sess.run(score)
        print(value > 0.1, value == 0.3, 'high' if value >= LIMIT else 'low', value < 0.5)
