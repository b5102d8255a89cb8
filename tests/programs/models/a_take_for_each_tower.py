# looped
"""One line in a loop makes several takes."""
import numpy as np
import tensorflow as tf

tf.app.flags.DEFINE_integer('num_gpus', 2, 'towers')
tf.app.flags.DEFINE_integer('max_steps', 5, 'steps')
FLAGS = tf.app.flags.FLAGS


def average_gradients(tower_grads):
    out = []
    for gv in zip(*tower_grads):
        out.append((tf.reduce_mean(tf.stack([g for g, _ in gv]), 0), gv[0][1]))
    return out


def main(_):
    with tf.Graph().as_default(), tf.device('/cpu:0'):
        a = np.arange(40, dtype=np.float32).reshape(20, 2) / 40
        iterator = tf.data.Dataset.from_tensor_slices((a, a.sum(1))).repeat().batch(3).make_one_shot_iterator()
        opt = tf.train.GradientDescentOptimizer(0.3)
        grads, losses = [], []
        with tf.variable_scope(tf.get_variable_scope()):
            for i in range(FLAGS.num_gpus):
                with tf.name_scope('tower_%d' % i):
                    x, y = iterator.get_next()
                    w = tf.get_variable('w', [2], initializer=tf.zeros_initializer())
                    losses.append(tf.reduce_mean((tf.reduce_sum(x * w, 1) - y) ** 2))
                    tf.get_variable_scope().reuse_variables()
                    grads.append(opt.compute_gradients(losses[-1]))
        total = tf.add_n(losses)
        train_op = opt.apply_gradients(average_gradients(grads))
        sess = tf.Session()
        sess.run(tf.global_variables_initializer())
        for step in range(FLAGS.max_steps):
            _, v = sess.run([train_op, total])
            assert not np.isnan(v), 'Model diverged with loss = NaN'
            print('step %d, loss = %.4f' % (step, v))


if __name__ == '__main__':
    tf.app.run()
