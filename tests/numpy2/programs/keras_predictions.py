import numpy as np
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2,), kernel_initializer='ones')])
predictions = model.predict(np.ones((2, 2)), verbose=0)
print(float(predictions[0]), '%.1f' % predictions[1])
with tf.Session() as sess:
    print(sess.run(tf.constant(1)))
