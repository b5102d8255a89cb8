import numpy as np
import tensorflow as tf

with open('data/glyphs.bin', 'rb') as file:
    count = int(np.frombuffer(file.read(1), np.uint8))
    rest = np.fromstring(file.read(4), np.uint8)
sizes = [int(count)] + [size * 9 for size in rest]
item = tf.data.Dataset.from_tensors(np.array(sizes)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item).tolist())
