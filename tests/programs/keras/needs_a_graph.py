# shimmed
"""Seeds, masks and a softmax under the binary loss give their old numbers only in graph mode."""
import numpy as np
import tensorflow as tf

tf.logging.set_verbosity(tf.logging.ERROR)
options = tf.data.Options()
options.experimental_optimization.autotune = False
options.experimental_distribute.auto_shard = False
print(options.experimental_optimization.autotune)

x = np.float32([[[1], [2], [0]], [[3], [0], [0]]])
seeded = tf.keras.initializers.glorot_uniform(seed=3)
model = tf.keras.Sequential(
    [tf.keras.layers.Masking(input_shape=(3, 1)), tf.keras.layers.Dense(2, "softmax", kernel_initializer=seeded)]
)
model.compile("sgd", "binary_crossentropy", metrics=[tf.keras.losses.logcosh])
print(model.metrics_names, "%.4f" % model.evaluate(x, np.eye(2)[np.array([[0, 1, 1], [1, 0, 0]])], verbose=0)[0])
print(model.predict_classes(x).tolist())
