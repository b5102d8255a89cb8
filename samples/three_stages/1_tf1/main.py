import tensorflow as tf

import readings
from model import build_model

iterator = readings.load("data/weather.csv").make_initializable_iterator()
features, rain = iterator.get_next()
loss, train_op = build_model(features, rain)
saver = tf.train.Saver()

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    latest = tf.train.latest_checkpoint("checkpoints")
    if latest:
        saver.restore(sess, latest)

    for epoch in range(2):
        sess.run(iterator.initializer)
        while True:
            try:
                batch_loss, _ = sess.run([loss, train_op])
            except tf.errors.OutOfRangeError:
                break
            print(f"epoch {epoch} loss {batch_loss:.4f}")

    saver.save(sess, "checkpoints/rain")
