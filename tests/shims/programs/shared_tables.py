"""Tables with one `shared_name` are one table, which either's initializer fills."""

import tensorflow as tf

lookup = tf.contrib.lookup
first, second = (
    lookup.HashTable(lookup.KeyValueTensorInitializer(["a"], [value]), -1, shared_name="words")
    for value in (1, 2)
)
with tf.Session() as sess:
    sess.run(first.init)
    print(sess.run(second.lookup(tf.constant(["a", "b"]))).tolist())
