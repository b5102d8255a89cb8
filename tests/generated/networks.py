"""The graph of a model: its inputs, layers, loss and optimizer.

Initial values are constant or have an op seed. Whatever changes state depends on the batch, so a run that
meets the end of the data changes nothing.
"""

from dataclasses import dataclass, field

from sketch import Lines, Sketch, Stream, block, listed, roles_in
from sources import WIDTH


@dataclass
class Network:
    """It reads `rows` and `goals`, and defines `$logits`, `$loss` and `$miss`."""

    width: int
    rows: str = "$rows"
    goals: str = "$goals"
    train_feeds: dict[str, str] = field(default_factory=dict)
    test_feeds: dict[str, str] = field(default_factory=dict)
    has_batch_norm: bool = False


def prepare_inputs(sketch: Sketch, stream: Stream, features: str, label: str) -> Network:
    """Any stream becomes a matrix of small numbers, with a class for each row."""
    width = WIDTH if stream.shape == "vector" else 1
    values = f"tf.cast({features}, tf.float32)"
    if stream.shape == "ragged":
        values = f"tf.reduce_sum({values}, -1)"
    classes = f"tf.reshape({label}, [-1]) % 2" if label else "$rows[:, 0] > 0.3"
    sketch.graph += [
        f"$rows = tf.tanh(tf.reshape({values}, [-1, {width}]) / 20)",
        f"$goals = tf.cast({classes}, tf.int32)",
        "",
    ]
    return Network(width)


def add_layers_and_loss(sketch: Sketch, stream: Stream, network: Network) -> None:
    switches = len(sketch.graph)
    kind = sketch.weighted(variables=4, scoped=3, layers=3)
    hidden = _dense(sketch, kind, "hidden", network.rows, network.width, 4)
    lines = [*hidden, "$hidden = tf.tanh($hidden)"]
    if kind == "layers" and sketch.chance(0.35):
        network.has_batch_norm = True
        _add_switch(sketch, network, "$is_training", "tf.bool", "True", "False")
        lines.append("$hidden = tf.layers.batch_normalization($hidden, training=$is_training, epsilon=0.1)")
    if sketch.can_draw(stream) and sketch.chance(0.35):
        _add_switch(sketch, network, "$keep_prob", "tf.float32", "0.75", "1.0")
        lines.append(f"$hidden = tf.nn.dropout($hidden, $keep_prob, seed={sketch.between(1, 99)})")
    lines += _dense(sketch, kind, "logits", "$hidden", 4, 2)
    if sketch.chance(0.6):
        arguments = listed(roles_in([network.rows, *sketch.graph[switches:]]))
        sketch.model_definitions.append(block(f"def inference({arguments})", [*lines, "return $logits"]))
        lines = [f"$logits = inference({arguments})"]
    cross_entropy = f"tf.nn.sparse_softmax_cross_entropy_with_logits(labels={network.goals}, logits=$logits)"
    loss = sketch.one_of(
        f"tf.losses.sparse_softmax_cross_entropy({network.goals}, $logits)",
        f"tf.reduce_mean({cross_entropy})",
        f"tf.reduce_mean(tf.square($logits - tf.one_hot({network.goals}, 2)))",
    )
    sketch.graph += [
        *lines,
        f"$loss = {loss}",
        f"$miss = tf.reduce_mean(tf.abs(tf.nn.softmax($logits)[:, 1] - tf.to_float({network.goals})))",
    ]


def _dense(sketch: Sketch, kind: str, name: str, source: str, inputs: int, outputs: int) -> Lines:
    seed = sketch.between(1, 99)
    if kind == "layers":
        initializer = f"tf.glorot_uniform_initializer(seed={seed})"
        return [
            f'${name} = tf.layers.dense({source}, {outputs}, kernel_initializer={initializer}, name="{name}")'
        ]
    shape, product = f"[{inputs}, {outputs}]", f"${name} = tf.matmul({source}, kernel) + bias"
    if kind == "variables":
        kernel = f"kernel = tf.Variable(tf.random_normal({shape}, stddev=0.5, seed={seed}))"
        return [kernel, f"bias = tf.Variable(tf.zeros([{outputs}]))", product]
    uniform = f"tf.random_uniform_initializer(-1, 1, seed={seed})"
    variables = [
        f'kernel = tf.get_variable("kernel", {shape}, initializer={uniform})',
        f'bias = tf.get_variable("bias", [{outputs}], initializer=tf.constant_initializer(0.1))',
    ]
    return block(f'with tf.variable_scope("{name}")', [*variables, product])


def _add_switch(sketch: Sketch, network: Network, role: str, dtype: str, train: str, test: str) -> None:
    """A placeholder that has one value in training and another elsewhere."""
    network.train_feeds[role] = train
    if sketch.chance(0.5):
        sketch.graph.append(f"{role} = tf.placeholder_with_default({test}, shape=[])")
    else:
        sketch.graph.append(f"{role} = tf.placeholder({dtype}, shape=[])")
        network.test_feeds[role] = test


def choose_optimizer(sketch: Sketch, rate: str, *, may_adapt: bool = True) -> str:
    name = sketch.weighted(GradientDescent=3, Momentum=2, Adam=4 * may_adapt, RMSProp=may_adapt)
    # Adam's default epsilon would turn the rounding error of a vanishing gradient into a full step.
    options = {"Momentum": ", 0.9", "Adam": ", epsilon=1e-3"}.get(name, "")
    return f"tf.train.{name}Optimizer({rate}{options})"


def add_train_op(sketch: Sketch, network: Network, *, counts_steps: bool) -> None:
    sketch.graph.append("")
    counter = ", global_step=$global_step" if counts_steps else ""
    if counts_steps:
        made = sketch.one_of(
            "tf.train.get_or_create_global_step()", 'tf.Variable(0, trainable=False, name="steps")'
        )
        sketch.graph.append(f"$global_step = {made}")
    kind = sketch.weighted(constant=5, fed=2, decayed=2 * counts_steps)
    if kind == "fed":
        sketch.graph.append("$rate = tf.placeholder(tf.float32, [])")
        network.train_feeds["$rate"] = sketch.one_of("0.05", "0.1 / (1 + $count)")
    elif kind == "decayed":
        sketch.graph.append("$rate = tf.train.exponential_decay(0.1, $global_step, 2, 0.5, staircase=True)")
    rate = "0.05" if kind == "constant" else "$rate"
    optimizer = choose_optimizer(sketch, rate, may_adapt=not network.has_batch_norm)
    lines = [f"$train_op = {optimizer}.minimize($loss{counter})"]
    if sketch.chance(0.2):
        lines = [
            f"$optimizer = {optimizer}",
            "$gradients = $optimizer.compute_gradients($loss)",
            "$clipped = [(tf.clip_by_value(g, -0.2, 0.2), v) for g, v in $gradients]",
            f"$train_op = $optimizer.apply_gradients($clipped{counter})",
        ]
    if network.has_batch_norm:
        lines = block("with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS))", lines)
    sketch.graph += lines


def add_gan(sketch: Sketch, network: Network, noise: str) -> None:
    """Define a loss and a train op for each side. Only the critic's read the data."""
    for name, inputs, outputs in ("forger", 2, network.width), ("critic", network.width, 1):
        layer = _dense(sketch, "scoped", "output", "source", inputs, outputs)
        body = block(f'with tf.variable_scope("{name}", reuse=tf.AUTO_REUSE)', layer)
        sketch.model_definitions.append(block(f"def {name}(source)", [*body, "return $output"]))
    sketch.graph += [
        f"$noise = {noise}",
        "$real, $fake = critic($rows), critic(tf.tanh(forger($noise)))",
        "$critic_loss = tf.reduce_mean(tf.nn.softplus(-$real)) + tf.reduce_mean(tf.nn.softplus($fake))",
        "$forger_loss = tf.reduce_mean(tf.nn.softplus(-$fake))",
        "",
    ]
    for name in "critic", "forger":
        variables = f'tf.trainable_variables("{name}")'
        optimizer = choose_optimizer(sketch, "0.05")
        sketch.graph.append(f"${name}_op = {optimizer}.minimize(${name}_loss, var_list={variables})")
