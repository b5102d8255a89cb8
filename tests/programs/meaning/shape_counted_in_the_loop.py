import tensorflow as tf

pair = tf.data.Dataset.range(4).batch(2, drop_remainder=True).make_one_shot_iterator().get_next()
squares = pair * pair
widths = []
with tf.Session() as sess:
    for _ in range(2):
        print(sess.run(squares).tolist())
        widths.append(squares.get_shape().as_list()[0])
print(widths)
