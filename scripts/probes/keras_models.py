"""What a Keras model's methods return, log, print and save."""

import textwrap

from probes.probe import KERAS_IMPORTS, KerasProbe

SETUP = """\
x = np.random.RandomState(0).randn(10, 3).astype("float32")
labels = x.argmax(1)
y = np.eye(3, dtype="float32")[labels]
model = keras.Sequential([keras.layers.Dense(3, activation="softmax", input_shape=(3,), name="last")])
model.set_weights([np.float32([[1, 0.5, 0], [0, -1, 0.2], [0.4, 0, 1]]), np.zeros(3)])
"""
COMPILED = 'model.compile("sgd", "categorical_crossentropy", ["accuracy"])\n'
UNCOMPILED_BODIES = {
    "names of metrics": """
        model.compile("sgd", "mse", metrics=["accuracy", "mae", "mse", "ce", "MAPE", "msle", "logcosh"])
        return model.fit(x, y, validation_data=(x, y), shuffle=False, verbose=0).history
    """,
    "names of metric functions": """
        metrics = [keras.metrics.mae, keras.metrics.categorical_accuracy, keras.losses.kld, keras.losses.logcosh]
        model.compile("sgd", "mse", metrics=metrics)
        return model.fit(x, y, shuffle=False, verbose=0).history
    """,
    "names of weighted metrics": """
        model.compile("sgd", "mse", weighted_metrics=["accuracy"])
        return model.fit(x, y, sample_weight=np.arange(10.0), shuffle=False, verbose=0).history
    """,
    "cosine by name": """
        model.compile("sgd", "cosine_proximity", metrics=["cosine"])
        return model.fit(x, y, shuffle=False, verbose=0).history
    """,
    "accuracy of several labels": """
        model.compile("sgd", "binary_crossentropy", metrics=["accuracy"])
        return model.evaluate(x, y, verbose=0)
    """,
    "accuracy of sparse labels": """
        model.compile("sgd", "sparse_categorical_crossentropy", metrics=["acc"])
        return model.evaluate(x, labels, verbose=0)
    """,
    "sigmoid under the categorical loss": """
        model.add(keras.layers.Activation("sigmoid"))
        model.compile("sgd", "categorical_crossentropy")
        return model.evaluate(x, y, verbose=0)
    """,
    "accuracy of several sigmoids": """
        model.add(keras.layers.Activation("sigmoid"))
        model.compile("sgd", "binary_crossentropy", metrics=["accuracy"])
        return model.fit(x, y, shuffle=False, verbose=0).history
    """,
    "two outputs": """
        other = keras.layers.Dense(1, kernel_initializer="ones", name="other")(model.output)
        both = keras.Model(model.input, [model.output, other])
        both.compile("sgd", ["mse", "mae"], metrics=["accuracy"], loss_weights=[1, 0.5])
        return both.fit(x, [y, labels], shuffle=False, verbose=0).history
    """,
    "loss that reads a layer": """
        hidden = model.layers[0].output
        def loss(true, predicted):
            return keras.backend.mean(keras.backend.square(true - predicted) + hidden, axis=-1)
        model.compile("sgd", loss)
        return model.fit(x, y, shuffle=False, verbose=0).history
    """,
    "loss of integer labels": """
        def loss(true, predicted):
            return keras.backend.mean(true * predicted, axis=-1)
        model.compile("sgd", loss)
        return model.evaluate(x, y.astype("int64"), verbose=0)
    """,
    "masked loss": """
        masked = keras.Sequential([keras.layers.Masking(input_shape=(3, 1)), keras.layers.Dense(1, kernel_initializer="ones")])
        masked.compile("sgd", "mse", metrics=["mae"])
        return masked.evaluate(y[..., None], x[..., None], verbose=0)
    """,
    "weights over time": """
        steps = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_shape=(3, 1))])
        steps.compile("sgd", "mse", sample_weight_mode="temporal")
        return steps.evaluate(y[..., None], x[..., None], sample_weight=y * 2, verbose=0)
    """,
    "activity regularizer": """
        model.add(keras.layers.Dense(3, kernel_initializer="ones", activity_regularizer=keras.regularizers.l1(0.1)))
        model.compile("sgd", "mse")
        return model.evaluate(x, y, verbose=0)
    """,
    "frozen normalization": """
        model.add(keras.layers.BatchNormalization(trainable=False))
        model.compile("sgd", "mse")
        return model.train_on_batch(x, y), model.get_weights()
    """,
    "moving statistics": """
        model.add(keras.layers.BatchNormalization(momentum=0.5))
        model.compile("sgd", "mse")
        return model.train_on_batch(x, y), model.get_weights()
    """,
    "default names": """
        model.add(keras.layers.Dense(2))
        return model.get_layer("dense_1" if model.layers[1].name == "dense_1" else "dense").name
    """,
    "names of weights": "return [weight.name for weight in model.weights]",
    "sizes of a tensor": "return model.output.shape[1].value, int(model.output.get_shape()[1])",
    "predict": "return model.predict(x)",
    "predict_on_batch": "return model.predict_on_batch(x)",
    "predict_classes": "return model.predict_classes(x), model.predict_proba(x, 4)",
    "apply": "return keras.backend.eval(model.layers[0].apply(keras.backend.constant(x)))",
    "save_weights": 'model.save_weights("weights")\nmodel.load_weights("weights")\nreturn os.path.isfile("weights")',
    "yaml": "return keras.models.model_from_yaml(model.to_yaml()).output_shape[1]",
    "subclass of GRU": """
        class Cell(keras.layers.GRU):
            pass
        return [weight.shape for weight in keras.Sequential([Cell(2, input_shape=(3, 1))]).get_weights()]
    """,
    "add_weight": """
        class Scale(keras.layers.Layer):
            def build(self, input_shape):
                self.scale = self.add_weight(name="scale", shape=(input_shape[-1],), initializer="ones")
            def call(self, inputs):
                return inputs * self.scale
        model.add(Scale())
        return model.predict(x, verbose=0)
    """,
}
COMPILED_BODIES = {
    "metrics_names": "return model.metrics_names",
    "uneven batches": "return model.fit(x, y, 4, 2, 0, shuffle=False, validation_split=0.25).history",
    "shuffle with NumPy's seed": "np.random.seed(1)\nreturn model.fit(x, y, 2, 2, 0).history",
    "class_weight": "return model.fit(x, y, class_weight={0: 1, 1: 0, 2: 3}, shuffle=False, verbose=0).history",
    "class_weight as a list": "return model.fit(x, y, class_weight=[1, 2, 3], shuffle=False, verbose=0).history",
    "nb_epoch": "return model.fit(x, y, nb_epoch=2, shuffle=False, verbose=0).history",
    "validation_data as a list": "return model.fit(x, y, validation_data=[x, y], shuffle=False, verbose=0).history",
    "train_on_batch": "return model.train_on_batch(x, y), model.test_on_batch(x[:3], y[:3])",
    "generators": """
        def batches():
            while True:
                for start in (0, 4, 8):
                    yield x[start : start + 4], y[start : start + 4]
        history = model.fit_generator(batches(), 2, 3, verbose=0, validation_data=batches(), validation_steps=3).history
        return history, model.evaluate_generator(batches(), 3), model.predict_generator(batches(), 2)
    """,
    "uneven batches of a dataset": """
        dataset = tf.data.Dataset.from_tensor_slices((x, y)).batch(4)
        history = model.fit(dataset, epochs=2, validation_data=dataset, verbose=0).history
        return history, model.evaluate(dataset, verbose=0)
    """,
    "no workers": """
        batches = ((x[start : start + 2], y[start : start + 2]) for start in range(0, 10, 2))
        return model.fit_generator(batches, 3, verbose=0, workers=0).history
    """,
    "generator of lists": """
        def batches():
            while True:
                yield [x, y]
        return model.fit_generator(batches(), 2, verbose=0).history
    """,
    "logs of batches": """
        seen = []
        log = keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: seen.append(logs["loss"]))
        model.fit(x, y, 4, verbose=0, shuffle=False, callbacks=[log])
        return seen
    """,
    "what a callback is told": """
        seen = []
        class Watch(keras.callbacks.Callback):
            def on_epoch_end(self, epoch, logs):
                seen.extend([self.params["samples"], self.params["batch_size"], sorted(logs)])
        model.fit(x, y, 4, verbose=0, shuffle=False, callbacks=[Watch()])
        return seen
    """,
    "validation_data of a callback": """
        seen = []
        class Watch(keras.callbacks.Callback):
            def on_epoch_end(self, epoch, logs):
                seen.append(self.validation_data[0])
        model.fit(x, y, verbose=0, validation_data=(x, y), callbacks=[Watch()])
        return seen
    """,
    "EarlyStopping": """
        stop = keras.callbacks.EarlyStopping("val_" + "acc", patience=0)
        return len(model.fit(x, y, epochs=6, validation_data=(x, y), verbose=0, callbacks=[stop]).epoch)
    """,
    "ReduceLROnPlateau": """
        reduce = keras.callbacks.ReduceLROnPlateau("acc", patience=1, epsilon=0.5)
        history = model.fit(x, y, epochs=3, verbose=0, callbacks=[reduce]).history
        return history, keras.backend.get_value(model.optimizer.lr)
    """,
    "LearningRateScheduler": """
        schedule = keras.callbacks.LearningRateScheduler(lambda epoch: 0.5 / (1 + epoch))
        return model.fit(x, y, epochs=2, verbose=0, callbacks=[schedule]).history
    """,
    "optimizer by name": """
        keras.backend.set_value(model.optimizer.lr, 0.5)
        return model.train_on_batch(x, y), keras.backend.eval(model.optimizer.decay)
    """,
    "ModelCheckpoint": """
        save = keras.callbacks.ModelCheckpoint("{epoch}-{acc:.1f}.h5", period=2)
        model.fit(x, y, epochs=4, verbose=0, callbacks=[save])
        return sorted(os.listdir("."))
    """,
    "ModelCheckpoint with no extension": """
        model.fit(x, y, verbose=0, callbacks=[keras.callbacks.ModelCheckpoint("model")])
        return os.path.isfile("model")
    """,
    "CSVLogger": """
        model.fit(x, y, verbose=0, callbacks=[keras.callbacks.CSVLogger("log.csv")])
        return open("log.csv").readline()
    """,
    "TensorBoard": """
        model.fit(x, y, verbose=0, callbacks=[keras.callbacks.TensorBoard("logs", 0, 32, write_grads=False)])
        return os.path.isdir("logs")
    """,
    "save": """
        model.save("model")
        return os.path.isfile("model"), keras.models.load_model("model").evaluate(x, y, verbose=0)
    """,
}


def _probes(package):
    for setup, bodies in ((SETUP, UNCOMPILED_BODIES), (SETUP + COMPILED, COMPILED_BODIES)):
        for title, body in bodies.items():
            yield KerasProbe(package, title, setup + textwrap.dedent(body).strip())


PROBES = [probe for package in KERAS_IMPORTS for probe in _probes(package)]
