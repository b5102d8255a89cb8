"""The part of the graph that ends in an element: the pipeline and its iterator."""

from dataclasses import dataclass, field

from sketch import Lines, Sketch, Stream, block, listed, roles_in
from sources import dataset_source, queue_pipeline
from stages import dataset_stages


@dataclass
class Reading:
    """How a session gets at the data."""

    element: str
    restart: Lines = field(default_factory=list)
    switch_to_validation: Lines = field(default_factory=list)


def build_input(sketch: Sketch, stream: Stream) -> Reading:
    if sketch.iterator_kind == "queue":
        return _queue(sketch, stream)
    links = dataset_source(sketch, stream) + dataset_stages(sketch, stream)
    lines = _chain(sketch, links)
    another = "$dataset"
    if sketch.chance(0.4):
        another = _as_function(sketch, "make_dataset", [*lines, "return $dataset"])
        lines = [f"$dataset = {another}"]
    sketch.graph += lines
    if sketch.iterator_kind in ("structure", "handle"):
        sketch.graph.append(f"$validation = {another}{'.take(2)' * sketch.is_ordered}")
    makers = {
        "one_shot": _one_shot,
        "initializable": _initializable,
        "structure": _structure,
        "handle": _handle,
    }
    reading = makers[sketch.iterator_kind](sketch)
    if sketch.malformed_feeds:
        initializer = "$init_op" if "init_op" in roles_in(sketch.graph) else "$iterator.initializer"
        attempt = block("try", [sketch.run(initializer, sketch.malformed_feeds)])
        sketch.session_start += [*attempt, *block("except ValueError", ['print("wrong shape")'])]
    return reading


def _chain(sketch: Sketch, links: list[str]) -> Lines:
    style = sketch.weighted(statements=5, one_line=3 * (len(links) < 5), parenthesised=2)
    if style == "statements" or any("{so_far}" in link for link in links):
        rest = [f"$dataset = $dataset{link.replace('{so_far}', '$dataset')}" for link in links[1:]]
        return [f"$dataset = {links[0]}", *rest]
    if style == "one_line":
        return [f"$dataset = {''.join(links)}"]
    return ["$dataset = (", *(f"    {link}" for link in links), ")"]


def _as_function(sketch: Sketch, name: str, body: Lines) -> str:
    arguments = listed([role for role in roles_in(body) if role in roles_in(sketch.setup)])
    return f"{sketch.define(name, arguments, body)}({arguments})"


def _make_iterator(sketch: Sketch, kind: str) -> str:
    if sketch.chance(0.15):
        return f"tf.data.make_{kind}_iterator($dataset)"
    return f"$dataset.make_{kind}_iterator()"


def _bind_iterator(sketch: Sketch, iterator: str) -> None:
    """It may come from a function that also returns the iterator of another, endless dataset."""
    if not (sketch.is_ordered and sketch.chance(0.14)):
        sketch.graph.append(f"$iterator = {iterator}")
        return
    other = f"tf.data.Dataset.range(100, {sketch.between(103, 110)}).repeat().make_one_shot_iterator()"
    if sketch.chance(0.6):
        function = sketch.define(
            "make_iterators", "$dataset", [f"other = {other}", f"return {iterator}, other"]
        )
        sketch.graph.append(f"$iterator, $tickets = {function}($dataset)")
    else:
        body = [f"other = {other}", f'return {{"main": {iterator}, "tickets": other}}']
        sketch.graph += [
            f"$both = {sketch.define('make_iterators', '$dataset', body)}($dataset)",
            '$iterator, $tickets = $both["main"], $both["tickets"]',
        ]
    sketch.graph.append("$ticket = $tickets.get_next()")
    place = sketch.one_of(sketch.each_step, sketch.pass_end, sketch.session_end)
    place.append(f'print("ticket", int({sketch.run("$ticket")}))')


def _one_shot(sketch: Sketch) -> Reading:
    iterator = _make_iterator(sketch, "one_shot")
    if sketch.chance(0.3):
        return Reading(f"{iterator}.get_next()")
    _bind_iterator(sketch, iterator)
    if sketch.chance(0.06):
        sketch.graph.append("$dataset = $dataset.skip(1)")
    return Reading("$iterator.get_next()")


def _initializable(sketch: Sketch) -> Reading:
    _bind_iterator(sketch, _make_iterator(sketch, "initializable"))
    initializer = "$iterator.initializer"
    if sketch.chance(0.3):
        sketch.graph.append(
            f"$init_op = {sketch.one_of(initializer, initializer, f'tf.group({initializer})')}"
        )
        initializer = "$init_op"
    return Reading("$iterator.get_next()", [sketch.run(initializer, sketch.initializer_feeds)])


def _structure(sketch: Sketch) -> Reading:
    sketch.graph += [
        "$iterator = tf.data.Iterator.from_structure($dataset.output_types, $dataset.output_shapes)",
        "$init_op = $iterator.make_initializer($dataset)",
        "$validation_init_op = $iterator.make_initializer($validation)",
    ]
    feeds = sketch.initializer_feeds
    return Reading(
        "$iterator.get_next()", [sketch.run("$init_op", feeds)], [sketch.run("$validation_init_op", feeds)]
    )


def _handle(sketch: Sketch) -> Reading:
    sketch.graph += [
        "$handle = tf.placeholder(tf.string, shape=[])",
        "$iterator = tf.data.Iterator.from_string_handle(",
        "    $handle, $dataset.output_types, $dataset.output_shapes)",
        "$train_iterator = $dataset.make_one_shot_iterator()",
        "$validation_iterator = $validation.make_initializable_iterator()",
    ]
    train, validation = "$train_iterator.string_handle()", "$validation_iterator.string_handle()"
    # A monitored session finalizes the graph.
    if sketch.is_monitored or sketch.chance(0.3):
        sketch.graph += [f"$handle_ops = [{train}, {validation}]"]
        train, validation = "$handle_ops[0]", "$handle_ops[1]"
    sketch.session_start += [
        f"$train_handle = $sess.run({train})",
        f"$validation_handle = $sess.run({validation})",
    ]
    sketch.step_feeds["$handle"] = "$train_handle"
    return Reading("$iterator.get_next()", [], ["$sess.run($validation_iterator.initializer)"])


def _queue(sketch: Sketch, stream: Stream) -> Reading:
    lines, element = queue_pipeline(sketch, stream)
    if sketch.chance(0.5):
        element = _as_function(sketch, "read_batch", [*lines, f"return {element}"])
    else:
        sketch.graph += lines
    if sketch.is_monitored:
        return Reading(element)
    if not stream.is_endless or sketch.chance(0.3):
        sketch.session_start.append("$sess.run(tf.local_variables_initializer())")
    sketch.session_start += [
        "$coord = tf.train.Coordinator()",
        "$threads = tf.train.start_queue_runners(sess=$sess, coord=$coord)",
    ]
    sketch.session_end += ["$coord.request_stop()", "$coord.join($threads)"]
    return Reading(element)
