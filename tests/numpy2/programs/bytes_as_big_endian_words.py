import tensorflow as tf

records = tf.data.FixedLengthRecordDataset('data/glyphs.bin', 17).take(3)
row = tf.decode_raw(records.make_one_shot_iterator().get_next(), tf.uint8)
with tf.Session() as sess:
    for _ in range(3):
        values = sess.run(row)
        print((values[1] << 8) | values[2], values[3] - 255, values.max() + 200, sum(values[:9]))
