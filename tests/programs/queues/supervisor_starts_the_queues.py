import tensorflow as tf

number, = tf.train.slice_input_producer([[3, 1, 4, 1, 5]], num_epochs=1, shuffle=False)
pair = tf.train.batch([number], 2)

supervisor = tf.train.Supervisor()
sess = supervisor.prepare_or_wait_for_session()
try:
    while not supervisor.coord.should_stop():
        print(sess.run(pair).tolist())
except tf.errors.OutOfRangeError:
    print('no more')
supervisor.stop()
