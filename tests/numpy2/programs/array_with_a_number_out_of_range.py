import numpy as np
import tensorflow as tf

pixels = np.fromfile('data/glyphs.bin', dtype=np.uint8)[:8].reshape(4, 2)
words = pixels[:, 0] * 256 + pixels[:, 1]
signed = np.where(pixels > 100, pixels, -1)
data = tf.data.Dataset.from_tensor_slices((words, signed)).batch(4)
with tf.Session() as sess:
    for part in sess.run(data.make_one_shot_iterator().get_next()):
        print(part.dtype, part.tolist())
