import tensorflow as tf

rows = tf.data.Dataset.from_tensor_slices(['0.1,1', '0.2,2', '0.3,3']).map(lambda l: tf.decode_csv(l, [[0.0], [0]]))
value, key = rows.make_one_shot_iterator().get_next()
kept = []
with tf.Session() as sess:
    while True:
        try:
            v, k = sess.run([value, key])
        except tf.errors.OutOfRangeError:
            break
        if v > 0.2 or v in (0.1, 0.5):
            kept.append(int(k))
print(kept)
