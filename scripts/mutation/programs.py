"""Small training programs for TF1, their right migrations in several styles, and mistakes to plant in those.

A program is a template and the code for its slots. A mistake replaces the code of a slot.
"""

import random
from dataclasses import dataclass

_DATA = """\
import numpy as np
import tensorflow as tf
{prelude}
source = np.random.RandomState({seed})
X = source.uniform(0, 40, ({rows}, {width})).astype("float32")
Y = source.randint(0, 3, {rows}).astype("int32")
def training():
    data = tf.data.Dataset.from_tensor_slices((X[8:], Y[8:])){source}{shuffle}
    return data{augment}.batch({batch}{remainder}){batches}{scaling}
def validation():
    return tf.data.Dataset.from_tensor_slices((X[:8], Y[:8])).batch(4){validation}{scaling}
"""
_GRAPH_MODEL = """\
def model(x, y, is_training):
    initializer = tf.glorot_uniform_initializer({seed_value})
    with tf.variable_scope("model", reuse=tf.AUTO_REUSE, initializer=initializer):
        w1, b1 = tf.get_variable("w1", [{width}, 6]), tf.get_variable("b1", initializer=tf.zeros(6))
        w2, b2 = tf.get_variable("w2", [6, 3]), tf.get_variable("b2", initializer=tf.zeros(3))
    hidden = tf.nn.{activation}(tf.matmul({scaled}, w1) + b1)
    if is_training and {dropout}:
        hidden = tf.nn.dropout(hidden, rate={dropout}, seed={seed_value})
    logits = tf.matmul(hidden, w2) + b2
    return tf.reduce_{reduction}(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
def minimize(loss):
    return tf.train.{optimizer}.minimize(loss, tf.train.get_global_step(), tf.trainable_variables(){trained})
"""
_SESSION = """\
train_data, valid_data = {iterator}(training()), {iterator}(validation())
x, y = train_data.get_next()
loss = model({x}, {y}, True)
train = minimize(loss)
x, y = valid_data.get_next()
valid_loss = model({valid_x}, y, False)
def drain(iterator, fetches):
    session.run(iterator.initializer)
    try:
        while True:
            yield session.run(fetches)
    except tf.errors.OutOfRangeError:
        pass
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for epoch in range({epochs}):
        for value, _ in drain(train_data, [loss, train]):
            {extra_run}
        print(list(drain(valid_data, valid_loss)))
    weights = session.run(tf.trainable_variables())
"""
_ESTIMATOR = """\
def model_fn(features, labels, mode):
    x, y = features, labels
    if mode == "train":
        loss = model({x}, {y}, True)
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=minimize(loss))
    return tf.estimator.EstimatorSpec(mode, loss=model({valid_x}, y, False))
estimator = tf.estimator.Estimator(model_fn)
estimator.train(lambda: training().repeat({epochs}))
print(estimator.evaluate(validation)["loss"])
weights = [estimator.get_variable_value("model/" + name) for name in ("w1", "b1", "w2", "b2")]
"""
_EAGER_MODEL = """\
w1, b1 = tf.Variable(tf.random.normal([{width}, 6])), tf.Variable(tf.zeros(6))
w2, b2 = tf.Variable(tf.random.normal([6, 3])), tf.Variable(tf.zeros(3))
weights = [w1, b1, w2, b2]
optimizer = tf.compat.v1.train.{optimizer}
def model(x, y, is_training):
    hidden = tf.nn.{activation}({scaled} @ w1 + b1)
    if is_training and {dropout}:
        hidden = tf.nn.dropout(hidden, {dropout})
    return tf.reduce_{reduction}(tf.nn.sparse_softmax_cross_entropy_with_logits(y, hidden @ w2 + b2))
{decorator}
def step(x, y):
    with tf.GradientTape() as tape:
        loss = model({x}, {y}, True)
    optimizer.apply_gradients(list(zip(tape.gradient(loss, weights), weights)){trained})
    return loss
{decorator}
def evaluate(x, y):
    return model({valid_x}, y, False)
data = training()
"""
_LOOP = """\
for epoch in range({epochs}):
    for number, (x, y) in enumerate(data):
        if (epoch, number) == (0, 0):
            first = x, y
        if {skip}:
            continue
        loss = step({arguments})
        {extra_step}
    print([float(evaluate(x, y)) for x, y in validation()])
"""
_TRACED_LOOP = """\
@tf.function
def train(data):
    for x, y in data:
        step(x, y)
for epoch in range({epochs}):
    train(data)
    print([float(evaluate(x, y)) for x, y in validation()])
"""
_KERAS = """\
import keras
model = keras.Sequential([
    keras.Input([{width}]), keras.layers.Dense(6, "{activation}"), keras.layers.Dropout({dropout}),
    keras.layers.Dense(3),
])
reduction = {{"mean": "sum_over_batch_size", "sum": "sum"}}["{reduction}"]
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, reduction=reduction)
model.compile(keras.optimizers.{keras_optimizer}, loss)
data = training().map(lambda x, y: ({x}, {y})).map(lambda x, y: ({scaled}, y))
valid_data = validation().map(lambda x, y: ({valid_x}, y)).map(lambda x, y: ({scaled}, y))
for epoch in range({epochs}):
    model.fit(data, verbose=0)
    print(model.evaluate(valid_data, verbose=0))
weights = model.get_weights()
"""
# What tells, without `verify`, whether a mistake has changed anything. The losses are printed anyway.
_AUDIT = """\
print([np.asarray(weight).tolist() for weight in weights])
for data in training(), validation():
    print([[part.numpy().tolist() for part in batch] for _ in range(2) for batch in data])
"""
_GRAPH_AUDIT = """\
print([weight.tolist() for weight in weights])
for data in training(), validation():
    iterator = tf.data.make_initializable_iterator(data.repeat({repeats}))
    batch = iterator.get_next()
    with tf.Session() as session, __import__("contextlib").suppress(tf.errors.OutOfRangeError):
        session.run(iterator.initializer)
        while True:
            print([part.tolist() for part in session.run(batch)])
"""
_ON_SHIM = _DATA.replace("import tensorflow as tf", "import compat_shims.v1 as tf")
STYLES = {
    "graph": _ON_SHIM + _GRAPH_MODEL + _SESSION,
    "tape": _DATA + _EAGER_MODEL.replace("{decorator}", "") + _LOOP,
    "traced": _DATA + _EAGER_MODEL.replace("{decorator}", "@tf.function") + _LOOP,
    "traced loop": _DATA + _EAGER_MODEL.replace("{decorator}", "") + _TRACED_LOOP,
    "keras": _DATA + _KERAS,
    "estimator": _ON_SHIM + _GRAPH_MODEL + _ESTIMATOR,
}
_OPTIMIZERS = [
    ("GradientDescentOptimizer({rate})", "SGD({rate})"),
    ("MomentumOptimizer({rate}, 0.9)", "SGD({rate}, 0.9)"),
    ("AdamOptimizer({rate})", "Adam({rate}, epsilon=1e-8)"),
]
_NOISE = ".map(lambda x, y: (x + tf.random.uniform(tf.shape(x), 0, {}, seed={{seed_value}}), y))"
_SCALING = ".map(lambda x, y: (x / 40, y))"


@dataclass(frozen=True)
class Case:
    style: str
    slots: dict[str, object]

    def old(self) -> str:
        runner = _ESTIMATOR if self.style == "estimator" else _SESSION
        return _filled(_DATA + _GRAPH_MODEL + runner, self.slots | {"scaling": "", "scaled": "x / 40"})

    def new(self, mistake: dict[str, object] | None = None) -> str:
        return _filled(STYLES[self.style], self.slots | (mistake or {}))

    def audited(self, mistake: dict[str, object] | None = None) -> str:
        """The new side with fixed seeds, printing its data and its last weights."""
        seeding = "import keras; keras.utils.set_random_seed(1)"
        slots = self.slots | (mistake or {}) | {"prelude": seeding, "seed_value": 1}
        audit = _GRAPH_AUDIT if self.style in ("graph", "estimator") else _AUDIT
        return _filled(STYLES[self.style] + audit, slots | {"repeats": 2 if self.style == "estimator" else 1})


def _filled(template: str, slots: dict[str, object]) -> str:
    """The code of a slot may name other slots."""
    return template.format(**{name: str(code).format(**slots) for name, code in slots.items()})


def make_case(style: str, chance: random.Random) -> Case:
    optimizer, keras_optimizer = chance.choice(_OPTIMIZERS)
    scales_in_pipeline = chance.random() < 0.3
    slots = {
        **dict.fromkeys(["prelude", "source", "remainder", "batches", "validation", "trained"], ""),
        "seed": chance.randrange(1000),
        "seed_value": None,
        "rows": chance.choice([27, 31, 39]),
        "width": chance.randint(2, 9),
        "batch": chance.choice([4, 5, 6]),
        "epochs": chance.choice([2, 3]),
        "shuffle": chance.choice(["", ".shuffle(12, {seed_value})"]),
        "augment": chance.choice(["", _NOISE.format(2)]),
        "scaling": _SCALING if scales_in_pipeline else "",
        "scaled": "x" if scales_in_pipeline else "x / 40",
        "activation": chance.choice(["relu", "tanh"]),
        "dropout": chance.choice([0.0, 0.25]),
        "reduction": "mean",
        "rate": chance.choice([0.01, 0.1]),
        "optimizer": optimizer,
        "keras_optimizer": keras_optimizer,
        "iterator": "tf.data.make_initializable_iterator",
        "x": "x",
        "y": "y",
        "valid_x": "x",
        "skip": False,
        "arguments": "x, y",
        "extra_step": "pass",
        "extra_run": "pass",
    }
    return Case(style, slots)


def mistakes(case: Case, chance: random.Random) -> dict[str, dict[str, object]]:
    """Those that fit the case, by name. A few of them turn out to change nothing."""
    slots, factor = case.slots, chance.choice([0.5, 0.98, 1.01, 2, 255])
    other, other_in_keras = chance.choice([pair for pair in _OPTIMIZERS if pair[0] != slots["optimizer"]])
    found: dict[str, dict[str, object]] = {
        "first example lost": {"source": ".skip(1)"},
        "one class lost": {"source": ".filter(lambda x, y: tf.not_equal(y, 2))"},
        "shuffle added or lost": {"shuffle": "" if slots["shuffle"] else ".shuffle(12)"},
        "other shuffle buffer": {"shuffle": ".shuffle(3)"},
        "no reshuffling": {"shuffle": ".shuffle(12, {seed_value}, reshuffle_each_iteration=False)"},
        "noise added or lost": {"augment": "" if slots["augment"] else _NOISE.format(2)},
        "other noise": {"augment": _NOISE.format(2.2)},
        "cache added": {"batches": ".cache()"},
        "other batch size": {"batch": 7},
        "short batch dropped": {"remainder": ", drop_remainder=True"},
        "batches cut short": {"batches": ".take(3)"},
        "rows of a batch reversed": {"batches": ".map(lambda x, y: (x[::-1], y[::-1]))"},
        "pipeline rounds": {"batches": ".map(lambda x, y: (tf.round(x), y))"},
        "pipeline scales": {"batches": f".map(lambda x, y: (x * {factor}, y))"},
        "validation pipeline scales": {"validation": f".map(lambda x, y: (x * {factor}, y))"},
        "validation labels shifted": {"validation": ".map(lambda x, y: (x, tf.roll(y, 1, 0)))"},
        "validation cut short": {"validation": ".take(1)"},
        "validation step scales": {"valid_x": f"x * {factor}"},
        "input scaled twice": {"x": "x / 40"},
        "input scaled a little": {"x": f"x * {factor}"},
        "scaling lost": {"scaled": "x", "scaling": ""},
        "features reversed": {"x": "x[:, ::-1]"},
        "labels zeroed": {"y": "tf.zeros_like(y)"},
        "labels shifted": {"y": "tf.roll(y, 1, 0)"},
        "classes renumbered": {"y": "(y + 1) % 3"},
        "epoch lost": {"epochs": int(str(slots["epochs"])) - 1},
        "epoch added": {"epochs": int(str(slots["epochs"])) + 1},
        "other learning rate": {"rate": float(str(slots["rate"])) * min(factor, 10)},
        "other optimizer": {"optimizer": other, "keras_optimizer": other_in_keras},
        "loss summed": {"reduction": "sum"},
        "other activation": {"activation": "sigmoid"},
        "other dropout": {"dropout": chance.choice([0.1, 0.5])},
        "a bias is not trained": {"trained": "[:-1]"},
        "one batch never trained on": {"skip": f"(epoch, number) == (1, {chance.randrange(4)})"},
        "last batch never trained on": {"skip": "epoch == {epochs} - 1 and number == len(data) - 1"},
        "first batch for ever": {"arguments": "*first"},
        "stale labels": {"arguments": "x, first[1][: len(x)]"},
        "each batch trained on twice": {"extra_step": "step(x, y)"},
        "a run takes a batch away": {"extra_run": "next(drain(valid_data, loss), None)"},
    }
    if case.style == "graph":
        # Its initializer shuffles anew in any case. Only the seed of the audit would make this a change.
        del found["no reshuffling"]
    right = case.new()
    return {name: mistake for name, mistake in found.items() if case.new(mistake) != right}
