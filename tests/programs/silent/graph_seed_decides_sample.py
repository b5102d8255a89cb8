# reported: M105
"""With a graph seed alone, the op seed comes from the number of ops built so far."""
import tensorflow as tf

tf.set_random_seed(42)
weights = tf.get_variable("weights", [3])
dataset = tf.data.Dataset.range(50).shuffle(50).take(6).batch(6)
element = dataset.make_one_shot_iterator().get_next()

with tf.Session() as sess:
    while True:
        try:
            print(sorted(sess.run(element).tolist()))
        except tf.errors.OutOfRangeError:
            break
