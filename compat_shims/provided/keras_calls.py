"""Translate the arguments of a Keras call, from TensorFlow 1.15's `tf.keras` or Keras 2.2.5 to tf-keras.

The codemod applies this to source code, and the shim to values. The table comes from
`scripts/generate_signatures.py`, and the sets below say what comparing signatures cannot.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

STANDALONE = "keras"
BUNDLED = "tf.keras"
UNKNOWN = object()

# The same parameter under a new name.
SAME_PARAMETERS = {
    "e": "value",
    "floatx": "value",
    "identifier": "config",
    "instance": "obj",
    "lr": "learning_rate",
    "ops": "tensors",
    "sequence": "generator",
    "text": "input_text",
}
# These left the signature, but `**kwargs` still gives them their meaning.
_STILL_TAKEN = """adjustment batch_input_shape batch_shape batch_size decay distribute document_count
    embeddings_data embeddings_layer_names fused implementation include_optimizer l lr module_objects name
    partitioner period printable_module_name renorm renorm_clipping renorm_momentum sample_weight_mode
    schedule_decay signatures target_tensors trainable virtual_batch_size write_grads"""
# These are gone, and changed no result.
_IDLE = "default_name dtype inputs queue_length values verify_shape wait_time"
_IDLE_IN_KERAS_1 = {"BatchNormalization": "mode", "Embedding": "dropout", "LSTM": "forget_bias_init"}
_KERNEL_SIZES = {"2D": ("nb_row", "nb_col"), "3D": ("kernel_dim1", "kernel_dim2", "kernel_dim3")}


class UntranslatableError(TypeError):
    """tf-keras has nothing for one of the arguments. The message says what to do."""


@dataclass(frozen=True)
class Given:
    """The value of the old call's argument at this index."""

    index: int


class Argument(NamedTuple):
    keyword: str | None
    value: Any
    """A `Given`, a literal, or a tuple of these."""


@dataclass(frozen=True)
class Change:
    """How one callable differs from its namesake in tf-keras."""

    package: str
    name: str
    parameters: list[str]
    in_place: int
    """This many parameters have kept their positions."""
    lost: list[str] = field(default_factory=list)
    defaults: dict[str, Any] = field(default_factory=dict)
    keras_1_keywords: dict[str, str] = field(default_factory=dict)
    keras_1_values: dict[str, dict[str, Any]] = field(default_factory=dict)


@cache
def changes(package: str, on_shim: bool) -> dict[str, Change]:
    """By the name below `tf_keras`. A method has its class in front, as in `Model.fit`."""
    wanted = [package, "shim" if on_shim else "native"]
    lines = Path(__file__).with_name("keras_signatures.jsonl").read_text(encoding="utf-8").splitlines()
    return {name: Change(package, name, **row) for *key, name, row in map(json.loads, lines) if key == wanted}


def translate(change: Change, keywords: Sequence[str | None], values: Sequence[Any]) -> list[Argument]:
    """Return the new arguments. A positional one has the keyword None, and a value may be `UNKNOWN`."""
    arguments = [Argument(keyword, Given(index)) for index, keyword in enumerate(keywords)]
    if change.package == STANDALONE:
        arguments = list(_from_keras_1(change, _with_shapes_joined(change, arguments, values), values))
    translated, given = [], set()
    for position, (keyword, value) in enumerate(arguments):
        if keyword is None and position >= len(change.parameters):
            translated.append(Argument(None, value))
            continue
        name = keyword or change.parameters[position]
        given |= {name, SAME_PARAMETERS.get(name, name)}
        if keyword is None and position < change.in_place:
            translated.append(Argument(None, value))
        elif new_name := _new_keyword(change, name):
            translated.append(Argument(new_name, value))
    return translated + [Argument(*pair) for pair in old_defaults(change).items() if pair[0] not in given]


def old_defaults(change: Change) -> dict[str, Any]:
    """Those that tf-keras has to be given."""
    if change.package == STANDALONE and change.name == "optimizers.Adagrad":
        return change.defaults | {"initial_accumulator_value": 0.0}
    return change.defaults


def _new_keyword(change: Change, name: str) -> str | None:
    if name == "nb_epoch":
        return "epochs"
    if name == "clipnorm" and change.package == STANDALONE:
        return "global_clipnorm"  # It clipped all the gradients together.
    if name not in change.lost or name in _STILL_TAKEN.split():
        return name
    if name in _IDLE.split():
        return None
    if name in SAME_PARAMETERS:
        return SAME_PARAMETERS[name]
    raise UntranslatableError(f"tf-keras has no `{name}` for `{change.name}`; do without it")


def _with_shapes_joined(change: Change, arguments: list[Argument], values: Sequence[Any]) -> list[Argument]:
    """Keras 1 took the sizes of a kernel or an input one by one, and the shape of a weight first."""
    positional = [one for one in arguments if one.keyword is None]
    named = {one.keyword: one.value for one in arguments if one.keyword}
    sizes = next((names for rank, names in _KERNEL_SIZES.items() if rank in change.name), ())
    if change.parameters[:2] == ["filters", "kernel_size"] and sizes:
        listed = [one.value for one in positional[1:]] + [named.pop(name) for name in sizes if name in named]
        if len(listed) >= len(sizes):
            kernel = Argument(None if len(positional) > 1 else "kernel_size", tuple(listed[: len(sizes)]))
            positional = [*positional[:1], kernel]
    elif change.parameters[:2] == ["filters", "kernel_size"] and "input_dim" in named:
        named["input_shape"] = (named.pop("input_length", None), named.pop("input_dim"))
    elif change.name.endswith(".add_weight") and positional and isinstance(values[0], (tuple, list)):
        positional = [
            Argument(name, one.value) for name, one in zip(("shape", "name"), positional, strict=False)
        ]
    return [*positional, *(Argument(*pair) for pair in named.items())]


def _from_keras_1(change: Change, arguments: list[Argument], values: Sequence[Any]) -> Iterator[Argument]:
    for keyword, value in arguments:
        if keyword == "samples_per_epoch":
            raise UntranslatableError(
                "`samples_per_epoch` is gone from Keras; give `steps_per_epoch`, and divide by the "
                "generator's `batch_size` if it has one"
            )
        if keyword and keyword == _IDLE_IN_KERAS_1.get(change.name.rpartition(".")[2]):
            continue
        if meanings := change.keras_1_values.get(keyword or ""):
            known = values[value.index]
            if known is UNKNOWN:
                new = change.keras_1_keywords[keyword or ""]
                raise UntranslatableError(
                    f"`{keyword}` is gone from Keras; give `{new}`, whose values are others"
                )
            value = meanings.get(known, value)
        yield Argument(change.keras_1_keywords.get(keyword or "", keyword), value)
