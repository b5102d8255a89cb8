import tensorflow as tf

raw = tf.data.FixedLengthRecordDataset('data/glyphs.bin', 17).make_one_shot_iterator().get_next()
image = tf.reshape(tf.decode_raw(raw, tf.uint8)[1:], [4, 2, 2])
with tf.Session() as sess:
    pixels = sess.run(image)
print((pixels * -1)[0, 0].tolist(), (pixels[0, 0] + 2 ** 9).tolist(), pixels[1, 1, 1] * 3, (pixels * 2)[0, 0].tolist())
