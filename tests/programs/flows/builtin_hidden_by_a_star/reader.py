import tensorflow as tf

next = tf.data.Dataset.range(6).batch(2, drop_remainder=True).make_one_shot_iterator().get_next()
print(next.shape.as_list())
