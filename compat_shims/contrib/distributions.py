"""The classes of `tf.contrib.distributions` that core lacks, on TensorFlow Probability.

Its classes have other parameters today, and do not work with core's `Normal` and the like. The subclasses
here take 1.15's parameters, and accept core's distributions.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
import tensorflow_probability as tfp

from compat_shims.contrib.tfp_classes import with_tf1_parameters

core, tfd = tf.compat.v1.distributions, tfp.distributions
_CHECKS = "validate_args allow_nan_stats"
_Arguments = dict[str, Any]


def as_tfp(value: Any) -> Any:
    """Return TensorFlow Probability's equal of one of core's distributions, or of each in a list."""
    if isinstance(value, list | tuple) and any(isinstance(item, core.Distribution) for item in value):
        return [as_tfp(item) for item in value]
    if not isinstance(value, core.Distribution):
        return value
    twin = getattr(tfd, type(value).__name__, None)
    if twin is None or not type(value).__module__.startswith("tensorflow."):
        raise TypeError(f"TensorFlow Probability has no equal of {type(value).__name__} to build on.")
    return twin(**{name: as_tfp(given) for name, given in value.parameters.items() if given is not None})


def _distribution(
    name: str, parameters: str, translate: Callable[[_Arguments], None] | None = None, **members: Any
) -> Any:
    base = getattr(tfd, name)

    def convert(arguments: _Arguments) -> None:
        arguments.update({key: as_tfp(value) for key, value in arguments.items()})
        if translate is not None:
            translate(arguments)

    members["_kl_divergence"] = core.kl_divergence
    # These had a value whichever of each pair was given.
    for derived in ("logits", "probs", "rate", "log_rate"):
        if compute := getattr(base, f"{derived}_parameter", None):
            members[derived] = property(compute)
    return with_tf1_parameters(base, parameters, convert, members)


def _sampled_by(draw: Callable[[Any, tf.Tensor, int | None], tf.Tensor]) -> Callable[..., tf.Tensor]:
    """Make a `sample` method that uses the stateful random op of 1.15, and so draws its values."""

    def sample(self: Any, sample_shape: Any = (), seed: Any = None, name: str = "sample") -> tf.Tensor:
        if not isinstance(seed, int | None):
            # A distribution that holds this one passes a stateless seed.
            return tfd.Distribution.sample(self, sample_shape, seed, name)
        with tf.compat.v1.name_scope(name):
            leading = tf.reshape(tf.cast(sample_shape, tf.int32), [-1])
            shape = tf.concat([leading, self.batch_shape_tensor(), self.event_shape_tensor()], 0)
            values = tf.reshape(draw(self, shape, seed), shape)
            known = tf.get_static_value(leading)
            front = tf.TensorShape([None] * leading.shape[0] if known is None else known)
            values.set_shape(front.concatenate(self.batch_shape).concatenate(self.event_shape))
            return values

    return sample


@_sampled_by
def _sample_normal(normal: Any, shape: tf.Tensor, seed: int | None) -> tf.Tensor:
    spread = normal.scale.matvec(tf.random.normal(shape, dtype=normal.dtype, seed=seed))
    return spread if normal.loc is None else normal.loc + spread


@_sampled_by
def _sample_one_hot(choice: Any, shape: tf.Tensor, seed: int | None) -> tf.Tensor:
    rows = tf.reshape(choice.logits, [-1, shape[-1]])
    classes = tf.random.categorical(rows, tf.reduce_prod(shape) // tf.size(rows), seed=seed)
    return tf.one_hot(tf.transpose(classes), shape[-1], dtype=choice.dtype)


def _gumbel_log_softmax(relaxed: Any, shape: tf.Tensor, seed: int | None) -> tf.Tensor:
    gumbel = -tf.math.log(-tf.math.log(_open_uniform(shape, relaxed.dtype, seed)))
    return tf.nn.log_softmax((relaxed.logits + gumbel) / tf.expand_dims(relaxed.temperature, -1))


def _logistic_noise(shape: tf.Tensor, dtype: tf.DType, seed: int | None) -> tf.Tensor:
    uniform = _open_uniform(shape, dtype, seed)
    return tf.math.log(uniform / (1 - uniform))


def _open_uniform(shape: tf.Tensor, dtype: tf.DType, seed: int | None) -> tf.Tensor:
    return tf.random.uniform(shape, tf.experimental.numpy.finfo(dtype).tiny, 1, dtype, seed)


def _add_multiplier(arguments: _Arguments) -> None:
    """The scale was the diagonal plus a multiple of the identity."""
    multiplier = arguments.pop("scale_identity_multiplier", None)
    if multiplier is not None:
        diagonal = arguments.get("scale_diag")
        diagonal = tf.zeros_like(arguments["loc"]) if diagonal is None else tf.convert_to_tensor(diagonal)
        arguments["scale_diag"] = diagonal + tf.convert_to_tensor(multiplier, diagonal.dtype)[..., tf.newaxis]


def _cast_to_dtype(arguments: _Arguments) -> None:
    if (dtype := arguments.pop("dtype", None)) is not None:
        for name in ("temperature", "logits", "probs"):
            if arguments.get(name) is not None:
                arguments[name] = tf.convert_to_tensor(arguments[name], dtype)


def _rate_is_scale(arguments: _Arguments) -> None:
    if "rate" in arguments:
        arguments["scale"] = arguments.pop("rate")


def _refuse_static_graph(arguments: _Arguments) -> None:
    if arguments.pop("use_static_graph", False):
        raise NotImplementedError("Mixture has no use_static_graph any more. Leave it out.")


def _broadcast_base(arguments: _Arguments) -> None:
    """1.15 could give a scalar distribution both shapes as it transformed it."""
    if arguments.get("bijector") is None:
        arguments["bijector"] = tfp.bijectors.Identity()
    if (shape := arguments.pop("batch_shape", None)) is not None:
        arguments["distribution"] = tfd.BatchBroadcast(arguments["distribution"], shape)
    if (shape := arguments.pop("event_shape", None)) is not None:
        arguments["distribution"] = tfd.Sample(arguments["distribution"], shape)


_RELAXED = f"temperature logits probs dtype {_CHECKS} name"
_DIAGONAL = "loc scale_diag scale_identity_multiplier"

BatchReshape = _distribution("BatchReshape", f"distribution batch_shape {_CHECKS} name")
Binomial = _distribution("Binomial", f"total_count logits probs {_CHECKS} name")
ExpRelaxedOneHotCategorical = _distribution(
    "ExpRelaxedOneHotCategorical", _RELAXED, _cast_to_dtype, sample=_sampled_by(_gumbel_log_softmax)
)
Geometric = _distribution("Geometric", f"logits probs {_CHECKS} name")
Independent = _distribution("Independent", "distribution reinterpreted_batch_ndims validate_args name")
InverseGamma = _distribution(
    "InverseGamma", f"concentration rate {_CHECKS} name", _rate_is_scale, rate=tfd.InverseGamma.scale
)
Logistic = _distribution(
    "Logistic",
    f"loc scale {_CHECKS} name",
    sample=_sampled_by(lambda it, shape, seed: it.loc + it.scale * _logistic_noise(shape, it.dtype, seed)),
)
Mixture = _distribution("Mixture", f"cat components {_CHECKS} use_static_graph name", _refuse_static_graph)
MixtureSameFamily = _distribution(
    "MixtureSameFamily", f"mixture_distribution components_distribution {_CHECKS} name"
)
MultivariateNormalDiag = _distribution(
    "MultivariateNormalDiag", f"{_DIAGONAL} {_CHECKS} name", _add_multiplier, sample=_sample_normal
)
MultivariateNormalDiagPlusLowRank = _distribution(
    "MultivariateNormalDiagPlusLowRank",
    f"{_DIAGONAL} scale_perturb_factor scale_perturb_diag {_CHECKS} name",
    _add_multiplier,
    sample=_sample_normal,
)
MultivariateNormalFullCovariance = _distribution(
    "MultivariateNormalFullCovariance", f"loc covariance_matrix {_CHECKS} name", sample=_sample_normal
)
MultivariateNormalTriL = _distribution(
    "MultivariateNormalTriL", f"loc scale_tril {_CHECKS} name", sample=_sample_normal
)
NegativeBinomial = _distribution("NegativeBinomial", f"total_count logits probs {_CHECKS} name")
OneHotCategorical = _distribution(
    "OneHotCategorical", f"logits probs dtype {_CHECKS} name", sample=_sample_one_hot
)
Poisson = _distribution("Poisson", f"rate log_rate {_CHECKS} name")
QuantizedDistribution = _distribution("QuantizedDistribution", "distribution low high validate_args name")
RelaxedBernoulli = _distribution(
    "RelaxedBernoulli",
    f"temperature logits probs {_CHECKS} name",
    sample=_sampled_by(
        lambda it, shape, seed: tf.sigmoid(
            (it.logits + _logistic_noise(shape, it.dtype, seed)) / it.temperature
        )
    ),
)
RelaxedOneHotCategorical = _distribution(
    "RelaxedOneHotCategorical",
    _RELAXED,
    _cast_to_dtype,
    sample=_sampled_by(lambda it, shape, seed: tf.exp(_gumbel_log_softmax(it, shape, seed))),
)
TransformedDistribution = _distribution(
    "TransformedDistribution",
    "distribution bijector batch_shape event_shape validate_args name",
    _broadcast_base,
)


def MultivariateNormalDiagWithSoftplusScale(
    loc: Any,
    scale_diag: Any,
    validate_args: bool = False,
    allow_nan_stats: bool = True,
    name: str = "MultivariateNormalDiagWithSoftplusScale",
) -> Any:
    return MultivariateNormalDiag(loc, tf.nn.softplus(scale_diag), None, validate_args, allow_nan_stats, name)


def percentile(
    x: Any,
    q: Any,
    axis: Any = None,
    interpolation: str | None = None,
    keep_dims: bool = False,
    validate_args: bool = False,
    name: str | None = None,
) -> tf.Tensor:
    # 1.15 counted from the largest value, which decides where a position halfway between two is rounded to.
    mirrored = {"lower": "higher", "higher": "lower"}.get(interpolation or "", interpolation)
    from_top = 100 - tf.cast(q, tf.float64)
    return -tfp.stats.percentile(
        tf.negative(x), from_top, axis, mirrored, keep_dims, validate_args, name=name
    )


def _kl_divergence(first: Any, second: Any, name: str | None = None) -> tf.Tensor:
    return tfd.kl_divergence(as_tfp(first), as_tfp(second), name=name)


# `kl_divergence` and `RegisterKL` are core's. It prefers a rule for closer classes, such as a program's own.
core.RegisterKL(tfd.Distribution, tfd.Distribution)(_kl_divergence)
core.RegisterKL(tfd.Distribution, core.Distribution)(_kl_divergence)
core.RegisterKL(core.Distribution, tfd.Distribution)(_kl_divergence)
