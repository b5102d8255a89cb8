"""The names of contrib.layers, framework, nn, losses and metrics that tf-slim does not have at the top."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib import framework, layers
from tensorflow.contrib.framework import nest
from tensorflow.contrib.framework.python.ops import audio_ops
from tensorflow.contrib.layers.python.layers import initializers
from tensorflow.contrib.slim.python.slim.nets import resnet_v1, vgg

slim = tf.contrib.slim
random = np.random.RandomState(0)
shown = {}


def numbers(*shape):
    return tf.constant(random.uniform(-1, 1, shape), tf.float32)


ids = tf.constant([[1, 2, 0], [3, 3, 1], [0, 0, 0]])
shown["sequence"] = layers.embed_sequence(ids, 4, 2, regularizer=layers.l2_regularizer(0.1))
shown["unique"] = layers.embed_sequence(ids, unique=True, scope="EmbedSequence", reuse=True)
shown["bag"] = layers.bow_encoder(ids, 4, 2)
shown["dense bag"] = layers.bow_encoder(ids, 4, 2, sparse_lookup=False)
shown["safe"] = layers.safe_embedding_lookup_sparse([numbers(4, 2)], layers.dense_to_sparse(ids))
picture = numbers(1, 2, 2, 4)
shown["group norm"] = layers.group_norm(picture, 2)
shown["spatial softmax"] = layers.spatial_softmax(picture)
shown["gdn"] = layers.gdn(picture)
shown["legacy"] = layers.legacy_linear(numbers(1, 3), 2, weight_init=initializers.xavier_initializer())
shown["conv1d"] = layers.conv1d(numbers(1, 3, 2), 1, 2)
shown["scaled gradient"] = tf.gradients(layers.scale_gradient(picture, 0.5), picture)[0][0, 0]
shown["penalty"] = tf.losses.get_regularization_loss()
print(layers.summarize_activation(tf.nn.relu(picture, "active")).op.name)

x = numbers(2, 4)
shown["alpha dropout"] = tf.contrib.nn.alpha_dropout(x, 0.6, seed=1)
shown["softplus"] = tf.contrib.nn.scaled_softplus(x, 0.5, clip=0.7)
shown["softplus slope"] = tf.gradients(shown["softplus"], x)[0]
shown["nth"] = tf.contrib.nn.nth_element(x, 1)
shown["sparsemax"] = tf.contrib.sparsemax.sparsemax(2 * x)
shown["flipped"] = [
    tf.contrib.nn.deprecated_flipped_softmax_cross_entropy_with_logits(x, tf.one_hot([0, 1], 4)),
    tf.contrib.nn.deprecated_flipped_sparse_softmax_cross_entropy_with_logits(x, [2, 3]),
    tf.contrib.nn.deprecated_flipped_sigmoid_cross_entropy_with_logits(x, tf.ones_like(x))[:, 0],
]
sampled = (tf.constant([0, 3], tf.int64), [[0.5], [0.4]], [0.3, 0.2])
shown["sampled"] = tf.contrib.nn.sampled_sparse_softmax_loss(
    numbers(5, 4), numbers(5), tf.constant([[1], [3]]), x, 2, 5, sampled
)
shown["triplets"] = tf.contrib.losses.metric_learning.triplet_semihard_loss([0, 0, 1, 1], numbers(4, 2))
shown["pairwise"] = slim.losses.mean_pairwise_squared_error(x, numbers(2, 4))
shown["f1"] = tf.contrib.metrics.f1_score([1, 0, 1], tf.constant([0.9, 0.6, 0.4]))[1]
shown["pearson"] = slim.metrics.streaming_pearson_correlation(x[0], x[1])[1]
shown["confusion"] = tf.contrib.metrics.confusion_matrix([0, 1, 1], [1, 1, 0])
shown["stft"] = tf.abs(tf.contrib.signal.stft(numbers(8), 4, 4))
clip = audio_ops.decode_wav(audio_ops.encode_wav(numbers(256, 1), 8000))
spectrogram = audio_ops.audio_spectrogram(clip.audio, 256, 256, magnitude_squared=True)
shown["mfcc"] = audio_ops.mfcc(spectrogram, clip.sample_rate, dct_coefficient_count=3)

unknown = tf.placeholder_with_default(x, [None, 4])
shown["shapes"] = [framework.with_shape([2, 4], unknown), framework.with_same_shape(unknown, x)]
shown["sum"] = framework.reduce_sum_n([x, picture])
shown["squeezed"] = framework.remove_squeezable_dimensions(x[:, :1], x[:, 1])
nested = framework.py_func(
    lambda pair, by: {"sum": (pair[0] + pair[1]) * by},
    [(x, x)],
    {"by": x},
    {"sum": tf.float32},
    {"sum": [2, 4]},
)
shown["py_func"] = nested["sum"]
shown["smart"] = framework.smart_cond(True, lambda: x[0], lambda: x[1])
print(nested["sum"].shape, shown["shapes"][0].shape, shown["unique"].shape)
with tf.name_scope("outer"):
    print(framework.get_name_scope(), tf.placeholder(tf.int32) in framework.get_placeholders(x.graph))
print(nest.is_sequence((1,)), nest.is_sequence("ab"), nest.flatten_up_to([0, 0], [[1, 2], 3]))
print(nest.map_structure_with_paths(lambda path, value: path, {"a": [1]}))

with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    for variable in tf.trainable_variables():
        print(variable.op.name, variable.shape)
        variable.load(random.uniform(0.1, 1, variable.shape.as_list()), sess)
    for name, value in sess.run(shown).items():
        print(name, *("%.3f" % number for number in np.ravel(value)))
    try:
        sess.run(framework.with_shape(tf.constant([3, -1]), unknown))
    except tf.errors.InvalidArgumentError:
        print("wrong shape")
    tf.train.Saver(slim.get_variables("bow_encoder/")).save(sess, "saved/model")
print(
    framework.list_variables(checkpoint_dir="saved"),
    framework.load_checkpoint(filepattern="saved").has_tensor("x"),
)
print(framework.load_variable(checkpoint_dir="saved", name="bow_encoder/embeddings:0").shape)

with tf.Graph().as_default():
    images = tf.zeros([1, 224, 224, 3])
    vgg.vgg_a(images, 2)
    resnet_v1.resnet_v1(images, [resnet_v1.resnet_v1_block("block1", 2, 1, 2)], 2, scope="net")
    print(*(variable.op.name for variable in slim.get_variables_by_name("weights")))
analyzer = tf.contrib.tfprof.model_analyzer
print(analyzer.TRAINABLE_VARS_PARAMS_STAT_OPTIONS["select"], analyzer.FLOAT_OPS_OPTIONS["order_by"])
