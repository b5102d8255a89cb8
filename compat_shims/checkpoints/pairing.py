"""Find the name under which each variable of the ported model was saved."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from compat_shims.checkpoints.saved import Checkpoint
from compat_shims.checkpoints.weights import Weight, is_variable, weights_of

# What slim, `tf.contrib.layers` and the two versions of Keras call the same weight.
_SYNONYMS = {
    "weights": "kernel",
    "biases": "bias",
    "depthwise_kernel": "kernel",
    "depthwise_weights": "kernel",
    "pointwise_weights": "pointwise_kernel",
}


def pair_weights(
    checkpoint: Checkpoint, weights: Mapping[int, Weight], given: Mapping[str, Any], problems: list[str]
) -> dict[str, Weight]:
    """The weight for each saved name. What cannot be paired is added to `problems`."""
    claims: defaultdict[str, list[Weight]] = defaultdict(list)
    waiting = dict(weights)

    def claim_by_name(keys: Iterable[int], scope: str) -> None:
        free = [name for name in checkpoint.names if name.startswith(scope) and name not in claims]
        by_ending = defaultdict(list)
        for name in free:
            by_ending[_parts(name.split("/"))[-1]].append(name)
        for weight in [waiting.pop(key) for key in keys if key in waiting]:
            closest = _closest(weight, by_ending[_parts(weight.path)[-1]], scope)
            if len(closest) == 1:
                claims[closest[0]].append(weight)
            elif closest:
                problems.append(f"{weight} could be {' or '.join(closest)}. Say which in `names`.")
            else:
                problems.append(_missing(checkpoint, weight, scope))

    # The narrowest entry decides, so a layer can be named apart from the block around it.
    entries = [(name, weights_of(target), is_variable(target)) for name, target in given.items()]
    for name, inner, single in sorted(entries, key=lambda entry: (not entry[2], len(entry[1]))):
        scope = name.rstrip("/") + "/"
        if name in checkpoint.names and len(inner) == 1:
            (key,) = inner
            if waiting.pop(key, None) is None:
                problems.append(f"`names` gives {weights[key]} more than one name.")
            claims[name].append(weights[key])
        elif not single and any(saved.startswith(scope) for saved in checkpoint.names):
            claim_by_name(inner, scope)
        else:
            problems.append(f"`names` has {name}, which is no {'variable' if single else 'scope'} in it.")
    claim_by_name(list(waiting), "")

    for name, claimants in claims.items():
        first = claimants[0]
        if len(claimants) > 1:
            listed = " or ".join(map(str, claimants))
            problems.append(f"{name} could be for {listed}. Give each variable its name in `names`.")
        elif checkpoint.type_of(name) != first.type:
            problems.append(f"{name} is {checkpoint.type_of(name)}, but {first} is {first.type}.")
    # An optimizer is built in this order, and Keras expects the model's.
    names = {id(claimants[0].variable): name for name, claimants in claims.items()}
    return {names[key]: weight for key, weight in weights.items() if key in names}


def _parts(path: Sequence[str]) -> list[str]:
    return [*path[:-1], _SYNONYMS.get(path[-1], path[-1])]


def _closest(weight: Weight, names: list[str], scope: str) -> list[str]:
    """The names that have the longest ending in common with the weight's path."""
    by_length = defaultdict(list)
    path = _parts(weight.path)
    for name in names:
        saved = _parts(name.removeprefix(scope).split("/"))
        length = max(n for n in range(1, min(len(saved), len(path)) + 1) if saved[-n:] == path[-n:])
        # `kernel` alone says too little, unless the caller has said where to look.
        if scope or length >= min(len(saved), len(weight.name)):
            by_length[length].append(name)
    return by_length[max(by_length, default=0)]


def _missing(checkpoint: Checkpoint, weight: Weight, scope: str) -> str:
    has_keras_cells = any(name.endswith("/recurrent_kernel") for name in checkpoint.names)
    if weight.name[-1] == "recurrent_kernel" and not has_keras_cells:
        return (
            f"{weight} is missing, since a TF1 cell has other variables than a Keras cell. For an LSTM, "
            "pass the cell's `forget_bias`, which was 1.0 by default. For any other cell, write its "
            "arithmetic in a tf.Module."
        )
    where = f" from {scope}" if scope else ""
    return f"{weight} ({weight.type}) is missing{where}. Give its TF1 name, or its layer's scope, in `names`."
