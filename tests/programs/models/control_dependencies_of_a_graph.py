# looped
import numpy as np
import tensorflow as tf

graph = tf.Graph()
with graph.as_default():
    dataset = tf.data.Dataset.from_tensor_slices(np.arange(12, dtype=np.float32)).batch(2)
    batch = dataset.make_one_shot_iterator().get_next()
    total = tf.Variable(0.0)
    count = tf.Variable(0)
    add = tf.assign_add(total, tf.reduce_sum(batch))
    with graph.control_dependencies([add]):
        tick = tf.assign_add(count, 1)
    with tf.get_default_graph().control_dependencies([add]):
        update = tf.no_op()
    start = tf.global_variables_initializer()

with tf.Session(graph=graph) as sess:
    sess.run(start)
    for _ in range(2):
        print(sess.run(add), sess.run(tick))
        sess.run(update)
    print(sess.run(total))
