# looped
"""The model's first variable comes before the list of files."""

import tensorflow as tf

with open("numbers.txt", "w") as file:
    file.write("3\n4\n5\n")

total = tf.Variable(0)
names = tf.train.match_filenames_once("numbers*.txt")
_, line = tf.TextLineReader().read(tf.train.string_input_producer(names, shuffle=False))
step = total.assign_add(tf.string_to_number(line, tf.int32))
with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    tf.train.start_queue_runners(sess)
    for _ in range(4):
        print(sess.run(step))
