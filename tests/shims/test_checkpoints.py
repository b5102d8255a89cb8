"""A model that loads a checkpoint of TensorFlow 1.15.5 trains on as 1.15.5 did.

scripts/record_checkpoints.py has the TF1 programs, and writes the checkpoints and the losses.
"""

import json
import shutil
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

from compat_shims import graph, load_tf1_checkpoint

SAVED = Path(__file__).with_name("checkpoints")
RECORDED = json.loads((SAVED / "recorded.json").read_text())
BATCHES = [(tf.constant(x), tf.constant(y)) for x, y in RECORDED["batches"]]
v1 = tf.compat.v1.train

both_keras = pytest.mark.parametrize("library", [keras, tf_keras], ids=["keras", "tf_keras"])


def built(library, *layers, name=None):
    model = library.Sequential(list(layers), name=name)
    model(BATCHES[0][0])
    return model


def network(library=keras, units=4, names=("dense", "dense_1"), dtype=None):
    hidden = library.layers.Dense(units, "tanh", name=names[0], dtype=dtype)
    return built(library, hidden, library.layers.Dense(1, name=names[1]))


class Dense(tf.Module):
    def __init__(self, inputs, outputs, name=None):
        super().__init__(name)
        self.kernel = tf.Variable(tf.zeros([inputs, outputs]), name="kernel")
        self.bias = tf.Variable(tf.zeros([outputs]), name="bias")

    def __call__(self, x):
        return x @ self.kernel + self.bias


class Network(tf.Module):
    def __init__(self):
        self.layers = [Dense(3, 4, "dense"), Dense(4, 1, "dense_1")]
        self.step = tf.Variable(0, dtype=tf.int64, name="global_step", trainable=False)
        super().__init__()

    def __call__(self, x, training):
        return self.layers[1](tf.tanh(self.layers[0](x)))


def squared_error(y, prediction):
    return tf.reduce_mean(tf.square(y - prediction))


def train(model, *updates):
    """The loss on each batch. An update is an optimizer, its variables and its loss."""
    losses = []
    for x, y in BATCHES:
        for number, (optimizer, variables, measure) in enumerate(updates):
            with tf.GradientTape() as tape:
                loss = measure(y, model(x, training=True))
            optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
            if number == 0:
                losses.append(float(loss))
        if isinstance(model, Network):
            model.step.assign_add(1)
    return losses


def assert_trains_on(name, model, optimizer):
    losses = train(model, (optimizer, model.trainable_variables, squared_error))
    assert losses == pytest.approx(RECORDED[name], rel=2e-5)


def decayed(library, rate):
    return library.optimizers.schedules.ExponentialDecay(rate, 5, 0.5)


KERAS_OPTIMIZERS = {
    "sgd": lambda library, family: family.SGD(decayed(library, 0.1)),
    "momentum": lambda library, family: family.SGD(0.05, 0.9),
    "nesterov": lambda library, family: family.SGD(0.05, 0.9, nesterov=True),
    "adam": lambda library, family: family.Adam(decayed(library, 0.1), epsilon=1e-8),
    "no_counter": lambda library, family: family.Adam(0.05, beta_1=0.5, epsilon=1e-8),
    "adagrad": lambda library, family: family.Adagrad(0.1, epsilon=1e-30),
    "rmsprop": lambda library, family: family.RMSprop(0.05, epsilon=1e-10),
    "centered": lambda library, family: family.RMSprop(decayed(library, 0.05), 0.9, 0.5, 1e-10, True),
    "adadelta": lambda library, family: family.Adadelta(1.0, epsilon=1e-3),
}


@both_keras
@pytest.mark.parametrize("name", KERAS_OPTIMIZERS)
def test_keras_optimizer_trains_on(name, library):
    model, optimizer = network(library), KERAS_OPTIMIZERS[name](library, library.optimizers)
    load_tf1_checkpoint(SAVED / name, model, optimizer)
    assert int(optimizer.iterations.numpy()) == 7
    assert_trains_on(name, model, optimizer)


@pytest.mark.parametrize("name", [name for name in KERAS_OPTIMIZERS if name != "rmsprop"])
def test_legacy_keras_optimizer_trains_on(name):
    model, optimizer = network(tf_keras), KERAS_OPTIMIZERS[name](tf_keras, tf_keras.optimizers.legacy)
    load_tf1_checkpoint(SAVED / name, model, optimizer)
    assert_trains_on(name, model, optimizer)


TF1_OPTIMIZERS = {
    "sgd": lambda step: v1.GradientDescentOptimizer(v1.exponential_decay(0.1, step, 5, 0.5)),
    "momentum": lambda step: v1.MomentumOptimizer(0.05, 0.9),
    "adam": lambda step: v1.AdamOptimizer(v1.exponential_decay(0.1, step, 5, 0.5)),
    "adagrad": lambda step: v1.AdagradOptimizer(0.1),
    "rmsprop": lambda step: v1.RMSPropOptimizer(0.05),
    "centered": lambda step: v1.RMSPropOptimizer(
        v1.exponential_decay(0.05, step, 5, 0.5), momentum=0.5, centered=True
    ),
    "adadelta": lambda step: v1.AdadeltaOptimizer(1.0, epsilon=1e-3),
    "ftrl": lambda step: v1.FtrlOptimizer(0.1),
}


@pytest.mark.parametrize("name", TF1_OPTIMIZERS)
def test_module_with_a_tf1_optimizer_trains_on(name):
    model = Network()
    optimizer = TF1_OPTIMIZERS[name](model.step)
    loaded = load_tf1_checkpoint(SAVED / name, model, optimizer)
    assert loaded["global_step"] is model.step
    assert_trains_on(name, model, optimizer)


def test_keras_3_layers_in_a_module_with_a_tf1_optimizer():
    module, optimizer = tf.Module(), v1.AdamOptimizer(0.05, beta1=0.5)
    module.parts = {"network": (model := network())}
    load_tf1_checkpoint(SAVED / "no_counter", module, optimizer)
    variables = [variable.value for variable in model.trainable_variables]
    assert train(model, (optimizer, variables, squared_error)) == pytest.approx(
        RECORDED["no_counter"], rel=2e-5
    )


@both_keras
def test_fit_trains_on_and_a_second_load_goes_back(library):
    model = network(library)
    model.compile(KERAS_OPTIMIZERS["adam"](library, library.optimizers), "mse", metrics=["mae"])
    for _ in range(2):
        load_tf1_checkpoint(SAVED / "adam", model, model.optimizer)
        losses = []
        for x, y in BATCHES:
            model.reset_metrics()
            losses.append(model.train_on_batch(x, y)[0])
        assert losses == pytest.approx(RECORDED["adam"], rel=2e-5)


@both_keras
def test_slim_names_batch_norm_statistics_and_a_scope_around_minimize(library):
    layers = library.layers
    model = built(
        library,
        layers.Reshape([3, 1, 1]),
        layers.Conv2D(2, [2, 1], padding="same", activation="relu", name="conv"),
        layers.Flatten(),
        norm := layers.BatchNormalization(momentum=0.8, name="norm"),
        layers.Dropout(0.0),
        layers.Dense(1, name="out"),
    )
    optimizer = library.optimizers.Adam(0.05, epsilon=1e-8)
    load_tf1_checkpoint(SAVED / "slim_with_batch_norm", model, optimizer)
    losses = train(model, (optimizer, model.trainable_variables, squared_error))
    statistics = np.sum(norm.moving_mean.numpy() + norm.moving_variance.numpy())
    assert [*losses, statistics] == pytest.approx(RECORDED["slim_with_batch_norm"], rel=1e-4)


def test_partitioned_variable_loads_as_one():
    model = built(keras, keras.layers.Dense(1, use_bias=False))
    optimizer = keras.optimizers.Adam(0.05, epsilon=1e-8)
    load_tf1_checkpoint(SAVED / "partitioned", model, optimizer, names={"w": model.layers[0]})
    assert_trains_on("partitioned", model, optimizer)


def test_names_give_variables_and_scopes():
    model, optimizer = network(names=["a", "b"]), keras.optimizers.SGD(0.05, 0.9)
    a, b = model.layers
    names = {"dense_1/bias:0": b.bias, "dense_1/kernel": b.kernel, "dense": a}
    loaded = load_tf1_checkpoint(SAVED / "momentum", model, optimizer, names=names)
    assert list(loaded) == ["dense/kernel", "dense/bias", "dense_1/kernel", "dense_1/bias"]
    assert_trains_on("momentum", model, optimizer)


def test_schedule_needs_its_counter():
    model, optimizer = network(), keras.optimizers.SGD(decayed(keras, 0.1))
    assert "Name the counter with `step`" in refusal("unnamed_counter", model, optimizer)
    load_tf1_checkpoint(SAVED / "unnamed_counter", model, optimizer, step="Variable")
    assert_trains_on("unnamed_counter", model, optimizer)


def adams(family, *rates):
    return [v1.AdamOptimizer(rate) if family is v1 else family.Adam(rate, epsilon=1e-8) for rate in rates]


@pytest.mark.parametrize("family", [tf_keras.optimizers, v1], ids=["tf_keras", "v1"])
def test_two_adams_with_their_own_variables_and_counts(family):
    first = built(tf_keras, tf_keras.layers.Dense(3, "tanh", name="dense"), name="first")
    second = built(tf_keras, tf_keras.layers.Dense(3, name="dense"), name="second")
    model = built(tf_keras, first, second)
    one, two = adams(family, 0.05, 0.05)
    optimizers = {one: first, two: second}
    assert "could be in beta1_power or beta1_power_1" in refusal("two_players", model, optimizers)
    load_tf1_checkpoint(
        SAVED / "two_players", model, optimizers, names={"beta1_power": one, "beta1_power_1": two}
    )
    updates = [(each, part.trainable_variables, squared_error) for each, part in optimizers.items()]
    assert train(model, *updates, updates[1]) == pytest.approx(RECORDED["two_players"], rel=2e-5)


def test_two_adams_on_the_same_variables():
    model = network()
    one, two = adams(keras.optimizers, 0.05, 0.01)
    optimizers = {one: model, two: model}
    assert "could begin at dense/bias/Adam or dense/bias/Adam_2" in refusal("two_losses", model, optimizers)
    load_tf1_checkpoint(SAVED / "two_losses", model, optimizers, names={"*/Adam": one, "*/Adam_2": two})
    losses = train(
        model,
        (one, model.trainable_variables, squared_error),
        (two, model.trainable_variables, lambda _, prediction: tf.reduce_mean(tf.abs(prediction))),
    )
    assert losses == pytest.approx(RECORDED["two_losses"], rel=2e-5)


@both_keras
def test_lstm_cells_load_with_their_forget_bias(library):
    layers = library.layers
    lower, upper = layers.LSTM(2, return_sequences=True), layers.LSTM(1)
    model, optimizer = (
        built(library, layers.Reshape([3, 1]), lower, upper),
        library.optimizers.Adam(0.05, epsilon=1e-8),
    )
    names = {"rnn/multi_rnn_cell/cell_0": lower, "rnn/multi_rnn_cell/cell_1": upper}
    assert "pass the cell's `forget_bias`" in refusal("lstm", model, optimizer, names=names)
    load_tf1_checkpoint(SAVED / "lstm", model, optimizer, names=names, forget_bias=1.0)
    assert_trains_on("lstm", model, optimizer)


def test_a_part_of_the_weights_from_the_latest_checkpoint_of_a_folder(tmp_path):
    for file in SAVED.glob("adam.*"):
        shutil.copy(file, tmp_path)
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "adam"\n')
    hidden = network().layers[0]
    load_tf1_checkpoint(tmp_path, hidden, ignore="dense_1/*", weights_only=True)
    saved = tf.train.load_variable(str(tmp_path), "dense/kernel")
    np.testing.assert_array_equal(hidden.kernel.numpy(), saved)


def rewritten(folder, name, **changes):
    """A copy of a checkpoint with other values for some variables."""
    reader = tf.train.load_checkpoint(str(SAVED / name))
    values = {key: changes.get(key, reader.get_tensor(key)) for key in reader.get_variable_to_shape_map()}
    tensors = [tf.constant(value) for value in values.values()]
    tf.raw_ops.SaveV2(
        prefix=str(folder / name),
        tensor_names=list(values),
        shape_and_slices=[""] * len(values),
        tensors=tensors,
    )
    return folder / name


@pytest.mark.parametrize("steps", [0, 900, 50_000, 200_000])
def test_adams_count_is_found_after_a_long_run(steps, tmp_path):
    beta1, beta2 = (np.cumprod(np.full(steps + 1, beta, np.float32))[-1] for beta in (0.5, 0.999))
    optimizer = keras.optimizers.Adam(beta_1=0.5)
    load_tf1_checkpoint(
        rewritten(tmp_path, "no_counter", beta1_power=beta1, beta2_power=beta2), network(), optimizer
    )
    found = int(optimizer.iterations.numpy())
    assert found == steps or 0.999 ** min(found, steps) < 1e-30


def test_global_step_that_is_not_adams_count(tmp_path):
    path = rewritten(tmp_path, "adam", global_step=np.int64(14))
    assert "one counter for both" in refusal(path, network(), keras.optimizers.Adam(decayed(keras, 0.1)))
    optimizer, step = keras.optimizers.Adam(), tf.Variable(0, dtype=tf.int64)
    assert "left over: global_step" in refusal(path, network(), optimizer)
    load_tf1_checkpoint(path, network(), optimizer, names={"global_step": step})
    assert (int(optimizer.iterations.numpy()), int(step)) == (7, 14)


def refusal(name, model, optimizer=None, **options):
    """The message with which a load is refused. It must have changed nothing."""

    def state():
        holders = [model, *(optimizer if isinstance(optimizer, dict) else [optimizer])]
        groups = [each.variables for each in holders if each is not None]
        return [[each.numpy() for each in (group() if callable(group) else group)] for group in groups]

    before = state()
    with pytest.raises(ValueError) as raised:
        load_tf1_checkpoint(SAVED / name, model, optimizer, **options)
    np.testing.assert_equal(state(), before)
    return str(raised.value)


@pytest.mark.parametrize(
    ("name", "make_model", "message"),
    [
        ("adam", lambda: network(units=5), "dense/bias is float32[4], but"),
        ("adam", lambda: network(dtype="float64"), "dense/bias is float64[4]"),
        ("adam", lambda: network(names=["dense", "out"]), "out/bias (float32[1]) is missing"),
        ("adam", lambda: network(names=["dense", "out"]), "Not paired yet: dense_1/bias (float32[1])"),
        ("adam", lambda: network().layers[0], "dense_1/kernel (float32[4, 1]) is left over"),
        ("adam", network, "Pass the optimizer, or weights_only=True"),
        ("adam", lambda: keras.layers.Dense(4), "The model has no variables"),
        ("two_players", lambda: Dense(3, 3), "could be first/dense/kernel or second/dense/kernel"),
        (
            "adam",
            lambda: built(keras, built(keras, *network().layers[:1]), keras.layers.Dense(4, name="dense")),
            "dense/bias could be for",
        ),
        ("absent", network, "is not a checkpoint that can be read"),
        (".", network, "names no latest checkpoint"),
    ],
)
def test_model_that_does_not_fit_is_refused(name, make_model, message):
    assert message in refusal(name, make_model())


@pytest.mark.parametrize(
    ("name", "make_optimizer", "message"),
    [
        ("momentum", keras.optimizers.Adam, "has no Adam slots; it has dense/bias/Momentum"),
        ("momentum", keras.optimizers.SGD, "left over: dense/bias/Momentum"),
        ("momentum", lambda: keras.optimizers.SGD(decayed(keras, 0.1), 0.9), "inside its momentum"),
        ("momentum", lambda: v1.MomentumOptimizer(0.1, 0.9), "left over: global_step"),
        ("no_counter", keras.optimizers.Adam, "Give Adam the betas that it had"),
        ("adam", lambda: keras.optimizers.Adam(beta_2=0.99), "Give Adam the betas that it had"),
        ("adam", lambda: keras.optimizers.Adam(amsgrad=True), "With amsgrad"),
        ("adam", keras.optimizers.AdamW, "AdamW cannot be loaded"),
        ("ftrl", keras.optimizers.Ftrl, "Ftrl cannot be loaded"),
        ("centered", keras.optimizers.RMSprop, "such as `centered`"),
        ("rmsprop", lambda: v1.RMSPropOptimizer(0.1, centered=True), "such as `centered`"),
        ("rmsprop", tf_keras.optimizers.legacy.RMSprop, "epsilon outside the square root"),
    ],
)
def test_optimizer_that_does_not_fit_is_refused(name, make_optimizer, message):
    assert message in refusal(name, network(), make_optimizer())


def test_wrong_arguments_are_refused():
    model = network()
    one, two = adams(keras.optimizers, 0.1, 0.1)
    assert "which is no scope" in refusal("adam", model, one, names={"dens": model.layers[0]})
    assert "It must map a TF1 name" in refusal("adam", model, one, names={"dense": "dense"})
    assert "matches nothing" in refusal("adam", model, one, names={"*/Adam_2": one})
    assert "no whole number called dense/bias" in refusal("adam", model, one, step="dense/bias")
    assert "would go to 2 optimizers" in refusal("adam", model, {one: model, two: model})
    assert "not a part of the model" in refusal("adam", model, {one: network()})
    one.build(model.layers[0].trainable_variables)
    assert "not for" in (message := refusal("adam", model, {one: model}))
    assert "dense_1/kernel" in message and "dense/kernel" not in message
    assert "has no TF1 LSTM cell" in refusal("adam", model, two, forget_bias=1.0)
    with graph(), pytest.raises(ValueError, match="needs eager mode"):
        load_tf1_checkpoint(SAVED / "adam", model)


def test_damaged_and_object_based_checkpoints_are_refused(tmp_path):
    for file in SAVED.glob("adam.*"):
        shutil.copy(file, tmp_path)
    (data,) = tmp_path.glob("adam.data-*")
    content = bytearray(data.read_bytes())
    content[-12] ^= 1
    data.write_bytes(content)
    assert "cannot be read" in refusal(tmp_path / "adam.index", network(), keras.optimizers.Adam())
    path = tf.train.Checkpoint(model=Network()).write(str(tmp_path / "objects"))
    assert "Restore it with tf.train.Checkpoint" in refusal(path, Network())
