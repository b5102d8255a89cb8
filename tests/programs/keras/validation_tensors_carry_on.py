# bridged
"""Each epoch validates on the next batch, where a dataset would start again."""
import numpy as np
import tensorflow as tf

numbers = np.arange(12, dtype=np.float32).reshape(-1, 1) / 10
pairs = tf.data.Dataset.from_tensor_slices((numbers, 3 * numbers))
x, y = pairs.take(6).repeat().batch(3).make_one_shot_iterator().get_next()
valid_x, valid_y = pairs.skip(6).batch(2).make_one_shot_iterator().get_next()

model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="zeros", input_shape=(1,))])
model.compile(tf.keras.optimizers.SGD(lr=0.2), "mse")
history = model.fit(
    x, y, epochs=3, steps_per_epoch=2, validation_data=(valid_x, valid_y), validation_steps=1, verbose=0)
print([float(loss) for loss in history.history["val_loss"]])
