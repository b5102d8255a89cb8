# shimmed
import tensorflow as tf


def inputs():
    words = tf.data.Dataset.from_tensor_slices(["1", "two", "3"]).make_one_shot_iterator().get_next()
    return {"word": words, "value": tf.string_to_number(words)}


batch = inputs()
with tf.Session() as sess:
    print([sess.run(batch["word"]).decode() for _ in range(3)])
