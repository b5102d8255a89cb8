"""`tf.contrib.predictor`. To do without it, call a signature of `tf.saved_model.load`."""

from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

from compat_shims.scopes.decorators import Scope

_v1 = tf.compat.v1
_DEFAULT_SIGNATURE = tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY


class Predictor:
    """Called with a dict of inputs, it returns a dict of outputs."""

    def __init__(self, session: Any, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> None:
        self.session, self.graph = session, session.graph
        self.feed_tensors = {key: self.graph.get_tensor_by_name(name) for key, name in inputs.items()}
        self.fetch_tensors = {key: self.graph.get_tensor_by_name(name) for key, name in outputs.items()}

    def __repr__(self) -> str:
        return f"Predictor from {self.feed_tensors} to {self.fetch_tensors}"

    def __call__(self, input_dict: Mapping[str, Any]) -> Any:
        if unknown := input_dict.keys() - self.feed_tensors.keys():
            raise ValueError(f"The model has no inputs {sorted(unknown)}, only {sorted(self.feed_tensors)}.")
        feed = {self.feed_tensors[key].name: value for key, value in input_dict.items() if value is not None}
        return self.session.run(self.fetch_tensors, feed)


@Scope(graph_scope=True)
def from_saved_model(
    export_dir: str,
    signature_def_key: str | None = None,
    signature_def: Any = None,
    input_names: Mapping[str, str] | None = None,
    output_names: Mapping[str, str] | None = None,
    tags: str | None = None,
    graph: tf.Graph | None = None,
    config: Any = None,
) -> Predictor:
    choices = [one for one in (signature_def_key, signature_def, input_names) if one is not None]
    if len(choices) > 1 or (input_names is None) != (output_names is None):
        raise ValueError("Give one of signature_def_key, signature_def, or input_names with output_names.")
    with (graph or tf.Graph()).as_default():
        session = _v1.Session(config=config)
        model = _v1.saved_model.load(session, (tags or tf.saved_model.SERVING).split(","), export_dir)
    if input_names is not None and output_names is not None:
        return Predictor(session, input_names, output_names)
    return _for_signature(session, signature_def or _chosen(model.signature_def, signature_def_key))


@Scope(graph_scope=True)
def from_estimator(
    estimator: Any,
    serving_input_receiver_fn: Callable[[], Any],
    output_key: str | None = None,
    graph: tf.Graph | None = None,
    config: Any = None,
) -> Predictor:
    with (graph or tf.Graph()).as_default():
        receiver = serving_input_receiver_fn()
        spec = estimator.model_fn(receiver.features, None, "infer", estimator.config)
        signature = _chosen(spec.export_outputs, output_key).as_signature_def(receiver.receiver_tensors)
        creator = _v1.train.ChiefSessionCreator(config=config, checkpoint_dir=estimator.model_dir)
        return _for_signature(_v1.train.MonitoredSession(creator), signature)


def _chosen(signatures: Mapping[str, Any], key: str | None) -> Any:
    key = key or _DEFAULT_SIGNATURE
    # The second is how contrib.learn named them.
    for name in (key, f"default_input_alternative:{key}"):
        if name in signatures:
            return signatures[name]
    raise ValueError(f"The model has no signature {key!r}, only {sorted(signatures)}.")


def _for_signature(session: Any, signature: Any) -> Predictor:
    inputs = {key: tensor.name for key, tensor in signature.inputs.items()}
    return Predictor(session, inputs, {key: tensor.name for key, tensor in signature.outputs.items()})
