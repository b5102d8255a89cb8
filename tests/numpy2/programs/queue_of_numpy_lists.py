import numpy as np
import tensorflow as tf

labels = list(np.arange(4))
weights = [np.sqrt(n) for n in range(4)]
label, weight = tf.train.slice_input_producer([labels, weights], shuffle=False)
batch = tf.train.batch([label, weight], 2)
with tf.train.MonitoredSession() as sess:
    print(*[part.dtype for part in sess.run(batch)])
