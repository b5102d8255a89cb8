import tensorflow as tf

reader = tf.FixedLengthRecordReader(17)
_, value = reader.read(tf.train.string_input_producer(['data/glyphs.bin'], shuffle=False))
raw = tf.decode_raw(value, tf.uint8)
label, image = tf.train.batch([tf.reshape(raw[:1], [1]), tf.reshape(raw[1:], [4, 4])], 2)
with tf.train.MonitoredSession() as sess:
    labels, images = sess.run([label, image])
    print([int(l) for l in labels], images[0][0][0] + 100, sum(images[1].ravel()), sum(p for row in images[0] for p in row))
