import tensorflow as tf

x = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).batch(1).make_one_shot_iterator().get_next()
loss = tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.ones_like(x), logits=x * tf.Variable(1.0))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        loss_value = sess.run(loss)
        print('%.3f' % loss_value)
