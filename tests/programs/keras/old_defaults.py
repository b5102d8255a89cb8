"""Recurrent layers, metrics, files and augmentation, whose defaults have changed in tf-keras."""
import os

import numpy as np
import tensorflow as tf
from tensorflow.keras import backend as K
from tensorflow.keras.layers import GRU, Dense
from tensorflow.keras.preprocessing.image import ImageDataGenerator

tf.logging.set_verbosity(tf.logging.ERROR)
state = np.random.RandomState(0)
x = state.randn(6, 3, 2).astype("float32")
y = (x[:, 0] > 0).astype("int64")


def overlap(targets, outputs):
    return K.mean(targets * outputs, axis=-1)


model = tf.keras.Sequential([GRU(2, input_shape=(3, 2)), Dense(2, activation="sigmoid")])
model.set_weights([state.uniform(-1, 1, weight.shape) for weight in model.get_weights()])
model.compile("rmsprop", "binary_crossentropy", metrics=["accuracy", "mae", overlap])
history = model.fit(x, y, nb_epoch=2, shuffle=False, verbose=0, class_weight=[1, 5]).history
for key in sorted(history):
    print(key, ["%.4f" % value for value in history[key]])
print(model.predict_classes(x).tolist(), "%.4f" % model.predict(x).sum())
uneven = tf.data.Dataset.from_tensor_slices((x, y.astype("float32"))).batch(4)
print("%.4f" % model.evaluate(uneven, verbose=0)[0])
model.save("model")
print(os.path.isfile("model"))

augmented = ImageDataGenerator(rotation_range=30, width_shift_range=0.3)
print("%.3f" % next(augmented.flow(state.rand(1, 5, 6, 1), seed=1))[0, :2, :3].sum())
