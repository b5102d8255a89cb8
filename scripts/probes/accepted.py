"""The differences from 1.15.5 that remain. docs/limits.md lists them."""

import numpy as np

from probes.probe import Unsized


def _always(case):
    return True


def _has_type(*types):
    def test(case):
        first = next(iter(case.values()))
        return (first.array if isinstance(first, Unsized) else first).dtype.name in types

    return test


def _has_ties(case):
    return len(set(case["scores"].tolist())) < len(case["scores"])


def _is_not_finite(case):
    return not np.isfinite(case["x"]).all()


# A part of a probe's title, and which of its cases it holds for.
UNDEFINED_IN_1_15 = {
    "non_max_suppression": _has_ties,
    "tf.nn.top_k": lambda case: not case["ordered"],
    "tf.sign(": _is_not_finite,
    "tf.nn.softmax(": _is_not_finite,
    "tf.rsqrt(": _has_type("float32"),
    "convert_image_dtype(values, old)": lambda case: case["old"] == "float16",
    "convert_image_dtype(values, new, True)": lambda case: case["new"] == "int32",
    # In Keras 2.2.5, counting a step raced with reading the count.
    **{
        f"keras: optimizer {code}": _always
        for code in (
            '"adam',
            '"nadam',
            "keras.optimizers.Adam",
            "keras.optimizers.adam",
            "keras.optimizers.Nadam",
        )
    },
    "keras: optimizer keras.optimizers.SGD(lr=0.02, momentum=0.5, decay": _always,
}
ROUNDING = {
    "tf.cast(tf.range(": _always,
    "encode_png(image), channels": lambda case: case["image"].dtype.name == "uint16",
    "keras: keras.losses.binary_crossentropy": _always,
}
# The codemod reports these where it knows the type, which it does not in a probe.
REPORTED_BY_TYPE = {
    "adjust_contrast": _has_type("float16"),
    "adjust_hue": _has_type("float16"),
    "adjust_saturation": _has_type("float16"),
    "reduce_variance": _has_type("int32"),
    "tf.realdiv": _has_type("int32", "uint8"),
    "tf.truncatediv": _has_type("float32"),
}
FAULTS_OF_1_15 = {
    "encode_png(image), dtype": lambda case: case["image"].dtype.name == "uint16",
    "decode_image(data, channels": lambda case: case["data"].startswith(b"BM"),
}
NOW_REFUSED = {
    "FixedLenFeature([0]": _always,
    "parse_single_sequence_example(record, {": lambda case: case["record"] == b"\n\x0c\n\x0a\n\x01a",
    "minlength=least": lambda case: (case["least"], case["most"]) == (6, 2),
    "tf.repeat": lambda case: case["axis"] is None and case["counts"] != 2,
}
# The shim has these right. Native code refuses them, or gives them another type or shape.
ONLY_IN_NATIVE_CODE = {
    "string_to_number": lambda case: case["text"] == " ",
    "tf.decode_csv(text": lambda case: case["text"] == " ",
    "tf.image.adjust_hue": lambda case: abs(case["amount"]) > 1,
    "tf.constant(x": lambda case: isinstance(case["x"], (bool, float, list)),
    "tf.convert_to_tensor(x)": lambda case: isinstance(case["x"], (float, list)),
    "tf.map_fn": lambda case: not isinstance(case["x"], Unsized) and not case["x"].size,
}
# The shim alone does not put these right. The codemod translates or reports each of them.
LEFT_TO_THE_CODEMOD = (
    *("Conv1D(2, 2, 1", "cosine", '"bilinear")', "backend.logsumexp", ": yaml"),
    *("keras: names of weighted", "keras: weights over time", "keras: activity", "keras: save_weights"),
    *("keras: class_weight", "keras: validation_data of a callback"),
)
# TensorFlow 2.16 replaces the code points that are no characters.
TEXT = {"tf.strings.format": _always, ": CSVLogger": _always, "unicode_encode": _always}
KERAS_TRAINING = {
    ": generators": _always,
    "keras: moving statistics": _always,
    "keras: default names": _always,
    "keras: shuffle with NumPy's seed": _always,
    "keras: keras.initializers.Orthogonal(seed": _always,
    "keras: [layer.name for layer in keras.applications.ResNet50": _always,
}
_ALL = (UNDEFINED_IN_1_15, ROUNDING, REPORTED_BY_TYPE, FAULTS_OF_1_15, NOW_REFUSED, TEXT, KERAS_TRAINING)


def is_accepted(probe, case, outcome):
    def matches(part):
        return probe.title.startswith(part) if part.startswith("keras:") else part in probe.title

    if outcome == "shim" and any(map(matches, LEFT_TO_THE_CODEMOD)):
        return True
    tables = (*_ALL, ONLY_IN_NATIVE_CODE) if outcome == "native" else _ALL
    return any(matches(part) and holds(case) for table in tables for part, holds in table.items())
