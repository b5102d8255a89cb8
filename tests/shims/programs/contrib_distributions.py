"""The distributions that core lacks, called as in 1.15 and mixed with those that it has."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib.distributions import bijectors

tfd = tf.contrib.distributions
loc, scale = np.float32([[0, 1], [2, -1]]), np.float32([0.5, 2])
logits = np.float32([[0.1, 1, -1], [2, 0, 0.5]])
diagonal = tfd.MultivariateNormalDiag(loc, scale, 0.25)
triangular = tfd.MultivariateNormalTriL(loc, [[1.0, 0], [0.5, 2]])
choice = tfd.OneHotCategorical(logits)
shown = {}
for name, sampled in {
    "diagonal": diagonal,
    "identity": tfd.MultivariateNormalDiag(loc, scale_identity_multiplier=2.0),
    "softplus": tfd.MultivariateNormalDiagWithSoftplusScale(loc, scale),
    "low rank": tfd.MultivariateNormalDiagPlusLowRank(loc, scale, None, [[1.0], [0.5]]),
    "triangular": triangular,
    "full": tfd.MultivariateNormalFullCovariance(loc, [[2.0, 0.5], [0.5, 1]]),
    "one hot": choice,
    "gumbel": tfd.RelaxedOneHotCategorical(0.8, logits),
    "log gumbel": tfd.ExpRelaxedOneHotCategorical(0.8, logits, None, tf.float32),
    "relaxed": tfd.RelaxedBernoulli(0.8, probs=[0.3, 0.6]),
    "logistic": tfd.Logistic(loc, scale),
}.items():
    values = sampled.sample(2, seed=3)
    print(name, values.shape, values.dtype.name)
    shown[name], shown[name + " density"] = values, sampled.log_prob(values)

normals = [tfd.Normal(row, scale) for row in loc]
log_normal = tfd.TransformedDistribution(tfd.Normal(0.0, 1.0), bijectors.Exp(), None, [2])
moved = tfd.TransformedDistribution(normals[0], bijectors.AffineScalar(1.0, 3.0))
for name, measured in {
    "independent": tfd.Independent(tfd.Bernoulli(loc), 1),
    "mixture": tfd.Mixture(tfd.Categorical(loc), normals),
    "same family": tfd.MixtureSameFamily(tfd.Categorical(probs=[0.3, 0.7]), normals[0]),
    "log normal": log_normal,
    "moved": moved,
    "binomial": tfd.Binomial(3.0, scale),
    "geometric": tfd.Geometric(scale),
    "negative binomial": tfd.NegativeBinomial(3.0, scale),
    "poisson": tfd.Poisson(None, scale),
    "inverse gamma": tfd.InverseGamma(2.0, rate=scale),
    "quantized": tfd.QuantizedDistribution(normals[0], -1.0, 3.0),
    "reshaped": tfd.BatchReshape(normals[0], [1, 2]),
    "cauchy": tfd.Cauchy(loc, scale),
    "softplus scale": tfd.NormalWithSoftplusScale(loc, scale),
}.items():
    print(name, measured.batch_shape, measured.event_shape)
    shown[name] = measured.log_prob([[1.0, 1.0]])


class Custom(tfd.MultivariateNormalDiag):
    pass


@tfd.RegisterKL(Custom, Custom)
def difference(first, second, name=None):
    return first.mean() - second.mean()


shown["derived"] = tf.concat([choice.probs[0], tfd.Poisson(None, scale).rate, diagonal.mean()[0]], 0)
shown["kl"] = [
    tfd.kl_divergence(diagonal, triangular),
    diagonal.kl_divergence(triangular),
    diagonal.entropy(),
]
shown["own kl"] = Custom(loc, scale).kl_divergence(Custom(2 * loc, scale))
shown["independent kl"] = tfd.kl_divergence(*(tfd.Independent(normal, 1) for normal in normals))
shown["copy"] = diagonal.copy(loc=2 * loc).log_prob([0.0, 0.0])
shown["chain"] = bijectors.Chain([bijectors.Sigmoid(False), bijectors.Invert(bijectors.Softplus())]).forward(
    scale
)
shown["percentiles"] = [
    tfd.percentile(tf.range(float(count)), q, interpolation=way)
    for count in (4, 6)
    for q in (30, 50)
    for way in (None, "lower", "higher")
]
with tf.Session() as sess:
    for name, value in sess.run(shown).items():
        print(name, *("%.3f" % number for number in np.ravel(value)))
