"""Code that looks at tensors without running them, and tensors that are built but never run."""

from sketch import Sketch, Stream


def inspect_tensors(sketch: Sketch, stream: Stream, whole: str, features: str) -> None:
    tensor = features
    if sketch.chance(0.5):
        derived = sketch.one_of("tf.cast({}, tf.float32) * 2", "{0} + {0}", "tf.expand_dims({}, 0)")
        sketch.graph.append(f"$inspected = {derived.format(features)}")
        tensor = "$inspected"
    shape = sketch.one_of(f"{tensor}.shape", f"{tensor}.get_shape()")
    has_width = stream.shape == "vector"
    kind = sketch.weighted(
        width=4 * has_width, summed=2 * has_width, rank=2, static_shape=1, dtype=3, structure=1.5, logged=3
    )
    place = sketch.one_of(
        sketch.graph, sketch.graph, sketch.after_building, sketch.each_step, sketch.session_end
    )
    if kind == "width":
        width = sketch.one_of(f"int({shape}[-1])", f"{shape}.as_list()[-1]", f"{shape}[-1].value")
        place.append(f'print("width", {width})')
    elif kind == "summed":
        sketch.session_start.append("$columns = []")
        sketch.each_step.append(f"$columns.append(int({shape}[-1]))")
        sketch.session_end.append('print("columns", sum($columns))')
    elif kind == "rank":
        place.append(f'print("rank", {sketch.one_of(f"len({shape})", f"{shape}.ndims")})')
    elif kind == "static_shape":
        place.append(f'print("shape", {shape}.as_list())')
    elif kind == "dtype":
        fact = sketch.one_of(".name", " == tf.float32", ".is_integer")
        place.append(f'print("dtype", {tensor}.dtype{fact})')
    elif kind == "structure":
        facts = [f"isinstance({tensor}, tf.Tensor)", f"type({tensor}) is np.ndarray"]
        if stream.has_label:
            facts += [f"type({whole}) is dict", f"len({whole})"]
        place.append(f'print("structure", {sketch.one_of(*facts)})')
    else:
        # These read differently in TF2, so they go where output is not compared.
        sketch.imports.add("sys")
        place.append(f"print({sketch.one_of(tensor, shape, f'type({tensor})')}, file=sys.stderr)")


def add_unfetched_tensor(sketch: Sketch, features: str) -> str:
    """Pass the features through a function that also returns a tensor that must not run. Return them."""
    kind = sketch.weighted(harmless=2, failing=3, printing=1)
    if kind == "harmless":
        spare = "tf.reduce_max(tensor)"
    elif kind == "failing":
        spare = "tf.gather(tf.reshape(tensor, [-1]), 500)"
    else:
        function = sketch.define("announce", "array", ['print("announced")', "return array"])
        spare = f"tf.py_func({function}, [tensor], tensor.dtype)"
    if sketch.chance(0.6):
        function = sketch.define("prepare", "tensor", [f"return tf.identity(tensor), {spare}"])
        sketch.graph.append(f"$prepared, $spare = {function}({features})")
        return "$prepared"
    function = sketch.define(
        "prepare", "tensor", [f'return {{"used": tf.identity(tensor), "spare": {spare}}}']
    )
    sketch.graph.append(f"$prepared = {function}({features})")
    return '$prepared["used"]'
