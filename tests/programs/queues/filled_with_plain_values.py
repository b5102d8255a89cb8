"""Queues of numbers give their items the queue's types, and a feed cuts off fractions."""
import numpy as np
import tensorflow as tf

rows = np.arange(10).reshape(5, 2) / 4
pairs = tf.FIFOQueue(20, [tf.float32, tf.int64], shapes=[[2], []])
fill = pairs.enqueue_many([rows, [5, 4, 3, 2, 1]])
features, labels = pairs.dequeue_many(2)

number = tf.placeholder(tf.int32, [])
numbers = tf.queue.FIFOQueue(9, "int32")
push = numbers.enqueue(number)
doubled = numbers.dequeue() * 2

with tf.Session() as sess:
    for epoch in range(3):
        fill.run()
    sess.run(pairs.close())
    try:
        while True:
            x, y = sess.run([features, labels])
            print(x.tolist(), x.dtype, y.tolist(), y.dtype)
    except tf.errors.OutOfRangeError:
        pass
    for value in [1.5, 2.5, 7]:
        sess.run(push, {number: value})
    for _ in range(3):
        print(sess.run(doubled))
