# looped
"""One variable holds the handle of the iterator to read, and another says whether to augment."""
import tensorflow as tf

train, test = tf.data.Dataset.range(4), tf.data.Dataset.range(10, 14)
handle = tf.Variable("", trainable=False)
augments = tf.Variable(True, trainable=False)
number = tf.data.Iterator.from_string_handle(handle, train.output_types, train.output_shapes).get_next()
result = number * tf.cast(augments, tf.int64) + number
train_iterator, test_iterator = train.make_one_shot_iterator(), test.make_one_shot_iterator()

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(tf.assign(handle, train_iterator.string_handle()))
    print(sess.run(result), sess.run(result))
    sess.run([handle.assign(test_iterator.string_handle()), augments.assign(False)])
    print(sess.run(result))
    handle.load(sess.run(train_iterator.string_handle()), sess)
    print(sess.run(result))
