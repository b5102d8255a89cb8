import compat_shims.v1 as tf

queue = tf.FIFOQueue(4, tf.int32)
fill = queue.enqueue_many([[3, 1, 2]])
number = queue.dequeue()
with tf.Session() as sess:
    sess.run(fill)
    for _ in range(3):
        print(sess.run(number))
