# shimmed
"""An index that is out of range does no harm while nothing fetches it."""
import tensorflow as tf

VERBOSE = False
line = tf.data.Dataset.from_tensor_slices(["a b", "c d e f g"]).make_one_shot_iterator().get_next()
words = tf.string_split([line]).values
fifth = words[4]
with tf.Session() as sess:
    for _ in range(2):
        fetches = [tf.size(words)]
        if VERBOSE:
            fetches.append(fifth)
        print(*sess.run(fetches))
