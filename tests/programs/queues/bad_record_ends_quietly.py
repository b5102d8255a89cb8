# shimmed
import tensorflow as tf

tf.logging.set_verbosity(tf.logging.FATAL)
word = tf.train.string_input_producer(["1", "2", "3", "4", "five", "6"], shuffle=False).dequeue()
batch = tf.train.batch([tf.string_to_number(word, tf.int32)], 2)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    tf.train.start_queue_runners(sess, coord)
    try:
        while True:
            print(sess.run(batch).tolist())
    except tf.errors.OutOfRangeError:
        print("the end")
