"""contrib.eager, the summaries of contrib.summary and contrib.deprecated, the projector and contrib.keras."""

import glob

import numpy as np
import tensorflow as tf
from tensorflow.contrib import keras
from tensorflow.contrib.eager.python import tfe
from tensorflow.contrib.summary import summary
from tensorflow.contrib.tensorboard.plugins import projector

tfe.enable_eager_execution()
random = np.random.RandomState(0)


def show(label, *values):
    print(label, *("%.3f" % number for value in values for number in np.ravel(value)))


def show_events(folder):
    for event in tf.train.summary_iterator(glob.glob(folder + "/events*")[0]):
        for value in event.summary.value:
            print(event.step, value.tag, value.WhichOneof("value"), "%.3f" % value.simple_value)


class TwoLayerMLP(tfe.Network):
    def __init__(self):
        super().__init__()
        self.last = self.track_layer(tf.layers.Dense(1))
        self.first = self.track_layer(
            tfe.Sequential([tf.layers.Dense(2), tf.nn.tanh, tf.layers.Dropout(0.5)])
        )

    def call(self, inputs):
        return self.last(self.first(inputs, training=False))


rows = np.float32(random.uniform(-1, 1, [6, 3]))
for network in (TwoLayerMLP(), TwoLayerMLP()):
    network(tf.constant(rows))
    print(network.name, *(variable.name for variable in network.trainable_variables))
for variable in network.variables:
    variable.assign(random.uniform(-1, 1, variable.shape.as_list()))
saver = tfe.Saver(network.variables)
saved = saver.save("saved/model", global_step=3)

gradients = tfe.implicit_gradients(lambda batch: tf.reduce_mean(network(batch) ** 2))
optimizer, mean = tf.contrib.opt.AdamWOptimizer(0.01, 0.1), tfe.metrics.Mean("mean output")
with summary.create_file_writer("eager").as_default(), summary.record_summaries_every_n_global_steps(2):
    for batch in tfe.Iterator(tf.data.Dataset.from_tensor_slices(rows).batch(2)):
        mean(network(batch))
        mean.result()
        summary.histogram("batch", batch, family="inputs")
        optimizer.apply_gradients(gradients(batch), tf.train.get_or_create_global_step())
show_events("eager")
mean.init_variables()
show("weighted", *mean([1.0, 3.0], weights=[1, 3]), mean.result())
saver.restore(saved)
show(saved, network(tf.constant(rows[:1])))

scores = [[0.1, 0.9], [0.8, 0.2], [0.3, 0.7]]
for metric, labels, predictions in [
    (tfe.metrics.Accuracy(), [1, 0, 0], [1, 1, 0]),
    (tfe.metrics.SparseAccuracy(), [1, 1, 0], scores),
    (tfe.metrics.CategoricalAccuracy(), [[0, 1], [1, 0], [0, 1]], scores),
    (tfe.metrics.BinaryAccuracy(0.5), [1, 0, 0], [0.6, 0.5, 0.9]),
]:
    metric(labels, predictions)
    show(metric.variables[0].name, metric.result())
show("slopes", tfe.gradients_function(lambda x: x**3)(2.0), tfe.defun(lambda x: x + 1)(tf.constant(1.0)))
print(tfe.list_devices()[0], tfe.num_gpus(), tfe.in_eager_mode(), bool(summary.should_record_summaries()))

with tf.Graph().as_default(), tf.Session() as sess:
    value, metric = tf.placeholder(tf.float32, []), tfe.metrics.Mean()
    update = metric(value)
    with summary.create_file_writer("graph").as_default(), summary.always_record_summaries():
        summary.scalar("value", value, step=4)
        summary.initialize()
        sess.run(metric.init_variables())
        for number in (1, 2):
            sess.run([update, summary.all_summary_ops()], {value: number})
        sess.run(summary.flush())
    show_events("graph")
    show(tf.local_variables()[0].name, sess.run(metric.result()))
    tf.contrib.deprecated.scalar_summary("a tag", value)
    print(
        tf.Summary.FromString(sess.run(tf.contrib.deprecated.merge_all_summaries(), {value: 2})).value[0].tag
    )

    config = projector.ProjectorConfig()
    config.embeddings.add(tensor_name="words").sprite.single_image_dim.extend([2, 2])
    projector.visualize_embeddings(summary_writer=tf.summary.FileWriter("projected"), config=config)
    print(tf.gfile.Open("projected/projector_config.pbtxt").read().split())

    model = keras.models.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_shape=[3])])
    model.compile(keras.optimizers.Adagrad(), "mse")
    show("keras", [model.train_on_batch(rows, rows[:, 0]) for _ in range(3)])
