import compat_shims.v1 as tf


def build_model(features, rain):
    initializer = tf.glorot_uniform_initializer(seed=1)
    hidden = tf.layers.dense(features, 8, use_bias=False, kernel_initializer=initializer, name="hidden")
    hidden = tf.layers.batch_normalization(hidden, momentum=0.9, training=True, name="norm")
    logits = tf.layers.dense(tf.tanh(hidden), 1, kernel_initializer=initializer, name="logits")
    loss = tf.losses.sigmoid_cross_entropy(rain, logits[:, 0])

    step = tf.train.get_or_create_global_step()
    rate = tf.train.exponential_decay(0.1, step, decay_steps=10, decay_rate=0.5)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train_op = tf.train.AdamOptimizer(rate).minimize(loss, step)
    return loss, train_op
