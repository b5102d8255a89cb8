# looped
"""A helper is given the method that makes a run."""
import numpy as np
import tensorflow as tf

def average(fn, n):
    """Generic helper shared with the feed_dict version."""
    out = []
    try:
        for _ in range(n):
            out.append(fn())
    except tf.errors.OutOfRangeError:
        print('ran out after', len(out))
    return np.mean(out)

X = np.random.RandomState(0).rand(20, 2).astype(np.float32)
it = tf.data.Dataset.from_tensor_slices(X).batch(4).make_initializable_iterator()
x = it.get_next()
w = tf.Variable([0., 0.])
loss = tf.reduce_mean(tf.square(x - w))
train = tf.train.GradientDescentOptimizer(.3).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(it.initializer)
    meta = tf.RunMetadata()
    try:
        for step in range(100):
            if step == 2:
                sess.run(train, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), run_metadata=meta)
            else:
                train.run()
    except tf.errors.OpError as e:
        print('stopped at', step, type(e).__name__)
    sess.run(it.initializer)
    print('%.4f' % average(loss.eval, 10))
