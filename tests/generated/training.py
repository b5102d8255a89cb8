"""The runs of a program that has a model.

No run fetches a value that it also updates, but for the step counter, whose new value 1.15.5 always gives.
"""

from networks import Network, add_gan, add_layers_and_loss, add_train_op, choose_optimizer, prepare_inputs
from sketch import Sketch, Step, Stream, block

SHOWN = "float($value)"
PRINT_LOSS = f'print("loss", {SHOWN})'


def build_model_step(sketch: Sketch, stream: Stream, features: str, label: str) -> Step:
    network = prepare_inputs(sketch, stream, features, label)
    kinds = {
        "supervised": _supervised,
        "fed": _fetched_then_fed,
        "gan": _gan,
        "recurrent": _recurrent,
        "inference": _inference,
        "total": _running_total,
    }
    kind = sketch.weighted(supervised=12, fed=3, gan=2, recurrent=1, inference=2, total=1)
    step = kinds[kind](sketch, stream, network)
    sketch.graph.append("$first_weight = tf.trainable_variables()[0]")
    weights = f'print("weights", np.ravel({sketch.run("$first_weight")}).tolist())'
    sketch.one_of(sketch.session_end, sketch.session_end, sketch.pass_end).insert(0, weights)
    if not sketch.is_monitored:
        if sketch.chance(0.25):
            _add_saver(sketch, weights)
        initializer = "tf.global_variables_initializer()"
        if sketch.chance(0.4):
            sketch.graph.append(f"$initialize = {initializer}")
            initializer = "$initialize"
        sketch.session_start.insert(0, f"$sess.run({initializer})")
    return step


def _supervised(sketch: Sketch, stream: Stream, network: Network) -> Step:
    counts_steps = sketch.chance(0.55)
    add_layers_and_loss(sketch, stream, network)
    add_train_op(sketch, network, counts_steps=counts_steps)
    train_feeds, test_feeds = sketch.step_feeds | network.train_feeds, sketch.step_feeds | network.test_feeds
    fetches, use = {"_": "$train_op", "$value": "$loss"}, [PRINT_LOSS]
    if counts_steps and sketch.chance(0.6):
        fetches["$steps_done"] = "$global_step"
        use.append('print("step", int($steps_done))')
    elif counts_steps:
        reads = [sketch.run("$global_step"), "tf.train.global_step($sess, $global_step)"]
        use.append(f'print("step", int({sketch.one_of(*reads)}))')
    if sketch.chance(0.25):
        fetches["$so_far"] = _add_metric(sketch)
    targets, tensors = ", ".join(fetches), f"[{', '.join(fetches.values())}]"
    kind = sketch.weighted(together=6, apart=1.5 * (len(fetches) == 2), summaries=2.5)
    if kind == "together":
        step = Step(targets, sketch.run(tensors, train_feeds), SHOWN, use)
    elif kind == "apart":
        step = Step("_", sketch.run("$train_op", train_feeds), SHOWN, use)
        step.also_take([f"$value = {sketch.run('$loss', test_feeds)}"])
    else:
        step = _with_summaries(sketch, fetches, train_feeds, use)
    if sketch.chance(0.2):
        step.also_take(
            block("if $count % 2 == 1", [f'print("error", float({sketch.run("$miss", test_feeds)}))'])
        )
    if sketch.iterator_kind == "handle" and stream.at_least and sketch.chance(0.5):
        check = sketch.run("$miss", test_feeds | {"$handle": "$validation_handle"})
        restart = sketch.run("$validation_iterator.initializer")
        step.more += block("if $count % 3 == 0", [restart, f'print("check", float({check}))'])
    if stream.has_open_batch_size and sketch.chance(0.2):
        prediction = sketch.run("$logits", network.test_feeds | {"$rows": str([[0.5] * network.width])})
        sketch.session_end.insert(0, f'print("prediction", {prediction}.tolist())')
    step.validation = _evaluation(sketch, test_feeds)
    return step


def _evaluation(sketch: Sketch, feeds: dict[str, str]) -> Step:
    use = [f'print("evaluated", {SHOWN}, float($wrong))']
    return Step("$value, $wrong", sketch.run("[$loss, $miss]", feeds), SHOWN, use)


def _add_metric(sketch: Sketch) -> str:
    """Return the op that updates it."""
    variables = 'tf.get_collection(tf.GraphKeys.LOCAL_VARIABLES, scope="running")'
    resets = [f"tf.variables_initializer({variables})"]
    # A queue counts its epochs in a local variable.
    if sketch.iterator_kind != "queue":
        resets.append("tf.local_variables_initializer()")
    sketch.graph += [
        f'$metric, $metric_op = tf.metrics.mean({sketch.one_of("$loss", "$miss")}, name="running")',
        f"$reset_metric = {sketch.one_of(*resets)}",
    ]
    sketch.session_start.append(sketch.run("$reset_metric"))
    if sketch.chance(0.75):
        sketch.pass_start.append(sketch.run("$reset_metric"))
    sketch.pass_end.append(f'print("mean", float({sketch.run("$metric")}))')
    return "$metric_op"


def _with_summaries(sketch: Sketch, fetches: dict[str, str], feeds: dict[str, str], use: list[str]) -> Step:
    """The summary is fetched at every step, or at every other."""
    sketch.graph += ['tf.summary.scalar("cost", $loss)', "$summary_op = tf.summary.merge_all()"]
    sketch.session_start.append('$writer = tf.summary.FileWriter("logs")')
    sketch.session_end.append("$writer.close()")
    # A queue adds summaries of how full it is, and those vary.
    write = [
        "$writer.add_summary($summary, $count)",
        'print([v.simple_value for v in tf.Summary.FromString($summary).value if v.tag == "cost"])',
    ]
    targets, tensors = ", ".join(fetches), ", ".join(fetches.values())
    kind = sketch.weighted(always=2, grown_list=2, grown_dict=1, branches=3)
    if kind == "always":
        run = sketch.run(f"[{tensors}, $summary_op]", feeds)
        return Step(f"{targets}, $summary", run, SHOWN, use, write)
    if kind == "branches":
        full, plain = sketch.run(f"[{tensors}, $summary_op]", feeds), sketch.run(f"[{tensors}]", feeds)
        logged = block("if $count % 2 == 0", [f"{targets}, $summary = {full}", *write])
        branches = [*logged, *block("else", [f"{targets} = {plain}"])]
        return Step("", "", SHOWN, use, before=branches)
    if kind == "grown_list":
        before = [f"$wanted = [{tensors}]", *block("if $count % 2 == 0", ["$wanted.append($summary_op)"])]
        unpack = f"{targets} = $got[:{len(fetches)}]"
        written = block(f"if len($got) > {len(fetches)}", ["$summary = $got[-1]", *write])
    else:
        keys = [f'"{tensor[1:]}"' for tensor in fetches.values()]
        entries = ", ".join(f"{key}: {tensor}" for key, tensor in zip(keys, fetches.values(), strict=True))
        before = [f"$wanted = {{{entries}}}", *block("if $count % 2 == 0", ['$wanted["log"] = $summary_op'])]
        unpack = f"{targets} = {', '.join(f'$got[{key}]' for key in keys)}"
        written = block('if "log" in $got', ['$summary = $got["log"]', *write])
    return Step("$got", sketch.run("$wanted", feeds), SHOWN, use, [unpack, *written], before=before)


def _fetched_then_fed(sketch: Sketch, stream: Stream, network: Network) -> Step:
    sketch.graph += [
        f"$rows_ph = tf.placeholder(tf.float32, [None, {network.width}])",
        "$goals_ph = tf.placeholder(tf.int32, [None])",
    ]
    network.rows, network.goals = "$rows_ph", "$goals_ph"
    add_layers_and_loss(sketch, stream, network)
    add_train_op(sketch, network, counts_steps=sketch.chance(0.3))
    batch = {"$rows_ph": sketch.one_of("$batch_x", "$batch_x * 0.5"), "$goals_ph": "$batch_y"}
    fetch = sketch.run("[$rows, $goals]", sketch.step_feeds)
    train = [f"_, $value = {sketch.run('[$train_op, $loss]', batch | network.train_feeds)}"]
    evaluation = _evaluation(sketch, batch | network.test_feeds)
    if sketch.chance(0.4):
        train += evaluation.takes + evaluation.use
    validation = Step("$batch_x, $batch_y", fetch, SHOWN, evaluation.use, evaluation.takes)
    return Step("$batch_x, $batch_y", fetch, SHOWN, [PRINT_LOSS], train, validation=validation)


def _gan(sketch: Sketch, stream: Stream, network: Network) -> Step:
    # Noise from the graph would be drawn in a race with the end of the data.
    if stream.is_endless and sketch.iterator_kind not in ("structure", "handle") and sketch.chance(0.7):
        noise, feeds = f"tf.random_normal([3, 2], seed={sketch.between(1, 99)})", {}
    else:
        sketch.session_start.append(f"$rng = np.random.RandomState({sketch.between(1, 99)})")
        noise, feeds = "tf.placeholder(tf.float32, [None, 2])", {"$noise": "$rng.normal(size=(3, 2))"}
    add_gan(sketch, network, noise)
    forge = [f"_, $forged = {sketch.run('[$forger_op, $forger_loss]', feeds)}"]
    forge = sketch.one_of(forge, forge, block("for repeat in range(2)", forge))
    criticise = sketch.run("[$critic_op, $critic_loss]", sketch.step_feeds | feeds)
    use = [f'print("losses", {SHOWN}, float($forged))']
    if sketch.chance(0.25):
        return Step("_, $value", criticise, SHOWN, use, before=forge)
    return Step("_, $value", criticise, SHOWN, forge + use)


def _recurrent(sketch: Sketch, stream: Stream, network: Network) -> Step:
    """Each step is fed the state that the one before it gave."""
    sketch.graph += [
        f"$state_in = tf.placeholder(tf.float32, [{network.width}])",
        f"$mixing = tf.Variable(tf.fill([{network.width}], 0.5))",
        "$state_out = tf.tanh(($state_in + tf.reduce_mean($rows, 0)) * $mixing)",
        "$loss = tf.reduce_sum(tf.square($state_out - 0.8))",
        f"$train_op = {choose_optimizer(sketch, '0.05')}.minimize($loss)",
    ]
    sketch.session_start.append(f"$state = np.zeros({network.width})")
    run = sketch.run("[$train_op, $loss, $state_out]", sketch.step_feeds | {"$state_in": "$state"})
    return Step("_, $value, $state", run, SHOWN, [PRINT_LOSS])


def _inference(sketch: Sketch, stream: Stream, network: Network) -> Step:
    add_layers_and_loss(sketch, stream, network)
    feeds = sketch.step_feeds | network.test_feeds
    if sketch.chance(0.5):
        return _evaluation(sketch, feeds)
    shown = "$value.tolist(), $ids.tolist()"
    return Step("$value, $ids", sketch.run("[$logits, $goals]", feeds), shown, [f"print({shown})"])


def _running_total(sketch: Sketch, stream: Stream, network: Network) -> Step:
    sketch.graph += ["$total = tf.Variable(0.5)", "$update = tf.assign_add($total, tf.reduce_sum($rows))"]
    return Step("$value", sketch.run("$update", sketch.step_feeds), SHOWN, [f"print({SHOWN})"])


def _add_saver(sketch: Sketch, print_weights: str) -> None:
    """A second session resumes from the checkpoint, and the last one reads it back."""
    sketch.graph.append("$saver = tf.train.Saver(max_to_keep=2)")
    numbered = ", global_step=$global_step" if any("$global_step" in line for line in sketch.graph) else ""
    sketch.pass_end.append(f'print("saved", $saver.save($sess, "./model.ckpt"{numbered}))')
    restore = '$saver.restore($sess, tf.train.latest_checkpoint("."))'
    sketch.session_start[:0] = block('if tf.train.latest_checkpoint(".")', [restore])
    if sketch.chance(0.5):
        sketch.session_end[:0] = ["$sess.run(tf.global_variables_initializer())", restore, print_weights]
