import tensorflow as tf

lines = tf.data.Dataset.from_tensor_slices(['1', '22', '3.5'])
one, several = (data.make_one_shot_iterator().get_next() for data in (lines, lines.batch(1)))
with tf.Session() as sess:
    for _ in range(3):
        print(float(sess.run(one)), float(sess.run(several)))
