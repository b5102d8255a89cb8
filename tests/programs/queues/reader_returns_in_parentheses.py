"""Nothing separates `return` from its tuple."""
import tensorflow as tf


def read(files):
    _, line = tf.TextLineReader().read(files)
    return(line, tf.strings.length(line))


line, length = read(tf.train.string_input_producer(["data/reviews.txt"], shuffle=False))
lines, lengths = tf.train.batch([line, length], 2)
with tf.Session() as sess:
    # Start the threads (nothing is fed here)
    tf.train.start_queue_runners(sess)
    print(sess.run(lengths).tolist())
