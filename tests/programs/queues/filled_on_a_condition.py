# shimmed
"""Which items go into the queue is decided while the program runs."""
import tensorflow as tf

queue = tf.FIFOQueue(9, tf.int32, shapes=[[]])
number = queue.dequeue()

with tf.Session() as sess:
    for n in range(6):
        if n % 2:
            sess.run(queue.enqueue(n))
    sess.run(queue.close())
    try:
        while True:
            print(sess.run(number))
    except tf.errors.OutOfRangeError:
        print("empty")
