# shimmed
import tensorflow as tf

tf.logging.set_verbosity(tf.logging.FATAL)
with open("numbers.csv", "w") as file:
    file.write("1\n2\n3\n4\nfive\n6\n")
_, line = tf.TextLineReader().read(tf.train.string_input_producer(["numbers.csv"], num_epochs=1))
batch = tf.train.batch(tf.decode_csv(line, [[0]]), 2)
with tf.Session() as sess:
    sess.run(tf.local_variables_initializer())
    boss = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, boss)
    try:
        while True:
            print(sess.run(batch).tolist())
    except tf.errors.OutOfRangeError:
        print("the end")
    try:
        boss.join(threads)
    except tf.errors.InvalidArgumentError:
        print("a record was bad")
