import tensorflow as tf

data = tf.data.Dataset.range(6).batch(2, drop_remainder=True)
data = data.make_one_shot_iterator().get_next()
print(data.shape.as_list())

with tf.Session() as sess:
    try:
        while True:
            print(sess.run(data).tolist())
    except tf.errors.OutOfRangeError:
        pass
