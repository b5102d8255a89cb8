"""Keras 2.2.5 still took the arguments of Keras 1, and its optimizers had other defaults."""
import numpy as np
from keras.layers.convolutional import Convolution2D
from keras.layers.core import Dense, Flatten
from keras.models import Sequential
from keras.utils import np_utils

state = np.random.RandomState(0)
model = Sequential()
model.add(Convolution2D(2, 3, 3, border_mode="same", input_shape=(4, 4, 1)))
model.add(Flatten())
model.add(Dense(output_dim=3, init="uniform", activation="softmax"))
model.set_weights([state.uniform(-1, 1, weight.shape) for weight in model.get_weights()])
model.compile(loss="categorical_crossentropy", optimizer="adadelta", metrics=["accuracy"])
labels = np_utils.to_categorical([0, 1, 2, 1])
history = model.fit(state.rand(4, 4, 4, 1), labels, nb_epoch=3, shuffle=False, verbose=0).history
print(["%.4f" % value for value in history["loss"] + history["acc"]])
