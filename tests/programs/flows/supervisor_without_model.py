import tensorflow as tf

number = tf.data.Dataset.range(5).batch(2).make_one_shot_iterator().get_next()

supervisor = tf.train.Supervisor(logdir=None)
with supervisor.managed_session() as sess:
    while not supervisor.should_stop():
        print(sess.run(number).tolist())
print('done')
