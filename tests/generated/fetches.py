"""What one step of a program runs, and what it does with the values."""

from inspection import add_unfetched_tensor, inspect_tensors
from iterators import Reading
from sketch import Lines, Sketch, Step, Stream, block, feed_dict
from training import build_model_step


def build_step(sketch: Sketch, stream: Stream, reading: Reading, *, has_model: bool) -> Step:
    whole, features, label = _bind_element(sketch, stream, reading.element)
    sketch.graph.append("")
    if sketch.chance(0.18):
        inspect_tensors(sketch, stream, whole, features)
    if sketch.chance(0.08):
        whole, features = "", add_unfetched_tensor(sketch, features)
    if not sketch.is_ordered:
        run = sketch.run(features, sketch.step_feeds)
        return Step("$value", run, "", ["$seen.extend(np.ravel($value).tolist())"])
    if has_model:
        return build_model_step(sketch, stream, features, label)
    if sketch.chance(0.45):
        whole, features = "", _derive(sketch, stream, features)
    step = _fetch(sketch, stream, whole, features, label)
    if sketch.chance(0.06):
        logged = sketch.run(f"{label or features}", sketch.step_feeds)
        step.also_take(block("if $count % 2 == 1", [f'print("peek", {logged}.tolist())']))
    return step


def _bind_element(sketch: Sketch, stream: Stream, element: str) -> tuple[str, str, str]:
    """Return expressions for the whole element, its features and its label, if it has one."""
    if stream.structure == "tuple" and sketch.chance(0.7):
        sketch.graph.append(f"$features, $labels = {element}")
        return "($features, $labels)", "$features", "$labels"
    sketch.graph.append(f"$element = {element}")
    features, label = stream.parts("$element")
    return "$element", features, label * stream.has_label


def _derive(sketch: Sketch, stream: Stream, features: str) -> str:
    as_float = f"tf.cast({features}, tf.float32)"
    kind = sketch.weighted(
        reduce=5,
        scale=3,
        table=1,
        settings=1,
        powers=1,
        fed=2,
        default=1,
        fed_shape=1,
        noise=3 * sketch.can_draw(stream),
        py_func=1,
        cond=1,
        chain=2,
    )
    if kind == "reduce":
        value = f"{sketch.one_of('tf.reduce_sum', 'tf.reduce_mean', 'tf.reduce_max')}({as_float})"
    elif kind == "scale":
        sketch.setup.append("$scale = 0.5")
        if sketch.chance(0.6):
            sketch.one_of(sketch.after_building, sketch.each_step).append("$scale = $scale * 3")
        value = f"{as_float} * $scale"
    elif kind == "table":
        sketch.setup.append(f"$factors = {sketch.one_of('[1.0, 2.0]', 'np.ones(2, np.float32)')}")
        sketch.one_of(sketch.after_building, sketch.each_step).append("$factors[0] += 1")
        value = f"tf.reduce_sum({as_float}) * {sketch.one_of('$factors', '$factors[0]')}"
    elif kind == "settings":
        sketch.setup.append('$settings = {"shift": 2.0}')
        sketch.one_of(sketch.after_building, sketch.each_step).append('$settings["shift"] -= 5')
        value = f'{as_float} + $settings["shift"]'
    elif kind == "powers":
        sketch.graph += [
            "$terms = []",
            *block("for $power in (1, 2)", [f"$terms.append({as_float} / 2 ** $power)"]),
        ]
        value = sketch.one_of("tf.add_n($terms)", "$terms[0] - $terms[1] * $power")
    elif kind == "fed_shape":
        sketch.graph.append("$new_shape = tf.placeholder(tf.int32, [None])")
        sketch.step_feeds["$new_shape"] = sketch.one_of("[-1]", "(-1, 1)", "[1] * ($count % 2) + [-1]")
        value = f"tf.reshape({as_float}, $new_shape)"
    elif kind in ("fed", "default"):
        gain = (
            "tf.placeholder(tf.float32, shape=[])"
            if kind == "fed"
            else "tf.placeholder_with_default(1.0, [])"
        )
        sketch.graph.append(f"$gain = {gain}")
        if kind == "fed" or sketch.chance(0.5):
            sketch.step_feeds["$gain"] = sketch.one_of("2", "0.25", "$count + 1")
        value = f"{as_float} * $gain"
    elif kind == "noise":
        value = f"{as_float} + tf.random_uniform(tf.shape({features}), seed={sketch.between(1, 99)})"
    elif kind == "py_func":
        function = sketch.define("summarise", "array", ["return np.float32(np.sum(array))"])
        value = f"tf.py_func({function}, [{features}], tf.float32)"
    elif kind == "cond":
        sketch.graph.append(f"$mass = tf.reduce_sum({as_float})")
        value = "tf.cond($mass > 10, lambda: $mass - 10, lambda: -$mass)"
    else:
        sketch.graph += [f"$result = {as_float}", "$result = $result - tf.reduce_min($result)"]
        value = sketch.one_of("tf.log($result + 1)", "tf.reshape($result, [-1])")
    sketch.graph.append(f"$result = {value}")
    stream.dtype = "float32"
    if kind in ("reduce", "table", "py_func", "cond"):
        stream.shape, stream.is_batched = "scalar", False
    return "$result"


def _fetch(sketch: Sketch, stream: Stream, whole: str, features: str, label: str) -> Step:
    feeds = sketch.step_feeds
    kind = sketch.weighted(
        whole=5 * bool(whole),
        features=3,
        both=5 * bool(label),
        separate=bool(label),
        twice=1,
        nested=bool(label),
        keyed=bool(label),
        evaluated=1.5 * (not sketch.is_monitored),
    )
    target, more, extra_takes = "$value", [], int(kind in ("separate", "twice"))
    if kind == "whole":
        expression, (value, other) = sketch.run(whole, feeds), stream.parts("$value")
        other *= stream.has_label
    elif kind == "features":
        expression, value, other = sketch.run(features, feeds), "$value", ""
    elif kind == "evaluated":
        has_default = sketch.session_form in ("with", "interactive", "as_default", "own_graph")
        arguments = ["session=$sess"] * (not has_default) + [f"feed_dict={feed_dict(feeds)}"] * bool(feeds)
        expression, value, other = f"{features}.eval({', '.join(arguments)})", "$value", ""
    elif kind == "keyed":
        expression = sketch.run(f'{{"data": {features}, "ids": {label}}}', feeds)
        value, other = '$value["data"]', '$value["ids"]'
    elif kind == "nested":
        target, value, other = "$value, ($ids, _)", "$value", "$ids"
        expression = sketch.run(f"[{features}, ({label}, {features})]", feeds)
    elif kind == "twice":
        first, second = sketch.run(features, feeds), sketch.run(label or features, feeds)
        if stream.dtype == "uint8" or sketch.chance(0.6):
            target, expression, value, other = "$value, $ids", f"({first}, {second})", "$value", "$ids"
        else:
            expression, value, other = f"{first} - {second}.max().astype(np.{stream.dtype})", "$value", ""
    elif kind == "separate":
        expression, value, other = sketch.run(features, feeds), "$value", "$ids"
        more = [f"$ids = {sketch.run(label, feeds)}"]
    else:
        target, value, other = "$value, $ids", "$value", "$ids"
        expression = sketch.run(f"[{features}, {label}]", feeds)
    shown = ", ".join(f"{part}.tolist()" for part in (value, other) if part)
    use = [*_handle_value(sketch, stream, value), f"print({shown})"]
    return Step(target, expression, shown, use, more, extra_takes)


def _handle_value(sketch: Sketch, stream: Stream, value: str) -> Lines:
    is_array = stream.is_batched or stream.shape != "scalar"
    kind = sketch.weighted(nothing=12, describe=2, write=2 * is_array, narrow=12 * (stream.dtype == "uint8"))
    scalar = f"{value}.max()" if is_array else value
    return {
        "nothing": [],
        "describe": [f"print({value}.shape, {value}.dtype.name)"],
        "write": [sketch.one_of(f"{value}[0] = 0", f"{value}[...] *= 2")],
        "narrow": [f"print(int({scalar} {sketch.one_of('+ 200', '* 3', '- 100')}))"],
    }[kind]
