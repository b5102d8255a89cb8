# looped
"""The op that applies accumulated gradients takes no batch."""
import numpy as np
import tensorflow as tf

N_MINIBATCHES = 3
X = np.linspace(-1, 1, 48).reshape(24, 2).astype('float32')
Y = X.dot([[2.], [-1.]]).astype('float32')

x, y = tf.data.Dataset.from_tensor_slices((X, Y)).batch(2).repeat(2).make_one_shot_iterator().get_next()
pred = tf.layers.dense(x, 1, kernel_initializer=tf.constant_initializer(0.1))
loss = tf.losses.mean_squared_error(y, pred)
opt = tf.train.GradientDescentOptimizer(0.1)
tvs = tf.trainable_variables()
accum_vars = [tf.Variable(tf.zeros_like(tv.initialized_value()), trainable=False) for tv in tvs]
zero_ops = [tv.assign(tf.zeros_like(tv)) for tv in accum_vars]
gvs = opt.compute_gradients(loss, tvs)
accum_ops = [accum_vars[i].assign_add(gv[0]) for i, gv in enumerate(gvs)]
train_step = opt.apply_gradients([(accum_vars[i] / N_MINIBATCHES, gv[1]) for i, gv in enumerate(gvs)])

with tf.Session() as sess:
    tf.global_variables_initializer().run()
    try:
        while True:
            sess.run(zero_ops)
            for i in range(N_MINIBATCHES):
                _, l = sess.run([accum_ops, loss])
            sess.run(train_step)
            print('loss %.4f' % l)
    except tf.errors.OutOfRangeError:
        pass
    print(tvs[0].eval().round(3).tolist())
