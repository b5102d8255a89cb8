import tensorflow as tf

label = tf.data.Dataset.from_tensor_slices([1, 2, 1, 3]).make_one_shot_iterator().get_next()
counts = {}
with tf.Session() as sess:
    for _ in range(4):
        key = sess.run(label)
        counts[key] = counts.get(key, 0) + 1
print(counts)
