"""Bucketing and sampling through queues, the loops of contrib.training, and k-means."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib import training
from tensorflow.contrib.factorization import KMeans, KMeansClustering
from tensorflow.contrib.training.python.training import evaluation


def drain(build):
    with tf.Graph().as_default():
        numbers = tf.data.Dataset.range(1, 12).map(tf.to_int32)
        batch, found = build(numbers.make_one_shot_iterator().get_next()), []
        with tf.train.MonitoredSession() as sess:
            while not sess.should_stop():
                found.append(sess.run(batch))
    return found


def by_length(number, **options):
    lengths, batch = training.bucket_by_sequence_length(
        number % 5, {"words": tf.range(number % 5), "id": number}, 2, [2, 4], dynamic_pad=True, **options
    )
    print(lengths.shape, batch["words"].shape)
    return lengths, batch["id"], batch["words"]


def by_parity(number):
    sparse = tf.SparseTensor([[1]], [number], [3])
    which, (ids, tags) = training.bucket([number, sparse], number % 2, [2, 3], 2, keep_input=number > 1)
    return which, ids, tf.sparse_tensor_to_dense(tags)


# The buckets race each other, so only the batches are fixed, and not their order.
for build in (by_length, lambda number: by_length(number, allow_smaller_final_batch=True), by_parity):
    print(sorted([part.tolist() for part in batch] for batch in drain(build)))
print(np.ravel(drain(lambda n: training.rejection_sample([n], lambda row: tf.to_float(row[0] % 2), 2))))
kept = drain(lambda n: training.stratified_sample([n], n % 2, [1.0, 0.0], 1, [0.5, 0.5])[0])
print(np.ravel(kept))

weight = tf.get_variable("weight", initializer=[3.0, 4.0])
clip = training.clip_gradient_norms_fn(1.0)
step = training.create_train_op(
    tf.nn.l2_loss(weight), tf.train.GradientDescentOptimizer(1), transform_grads_fn=clip
)
training.train(step, "log", hooks=[tf.train.StopAtStepHook(2)], save_summaries_steps=None)
tf.reset_default_graph()
tf.train.create_global_step()
mean, update = tf.metrics.mean(tf.get_variable("weight", [2]))
stop = [training.StopAfterNEvalsHook(1)]
print(
    "%.3f"
    % training.evaluate_repeatedly(
        "log", eval_ops=update, final_ops=mean, hooks=stop, max_number_of_evaluations=1
    )
)
print(next(evaluation.checkpoints_iterator("log")))

for strategy in (
    training.GreedyLoadBalancingStrategy(2, training.byte_size_load_fn),
    training.RandomStrategy(2),
):
    with tf.Graph().as_default(), tf.device(tf.train.replica_device_setter(2, ps_strategy=strategy)):
        print(*(tf.Variable(tf.zeros([size])).device for size in (5, 1, 1, 9)))

points = np.float32([[0, 0], [0, 1], [9, 9], [9, 8]])
with tf.Graph().as_default(), tf.Session() as sess:
    print(sess.run(training.resample_at_rate([tf.range(4)], [0.0, 1.0, 2.0, 3.0], seed=3))[0])
    area = tf.contrib.staging.StagingArea([tf.int32])
    sess.run(area.put([tf.constant(7)]))
    print(*sess.run(area.get()))
    _, (nearest,), _, _, start, improve = KMeans(tf.constant(points), 3, random_seed=5).training_graph()
    for op in (tf.global_variables_initializer(), start, improve, improve):
        sess.run(op)
    print(sess.run(nearest), *(variable.op.name for variable in tf.global_variables()))
model = KMeansClustering(
    2, initial_clusters=KMeansClustering.KMEANS_PLUS_PLUS_INIT, random_seed=1, use_mini_batch=False
)
model.train(lambda: tf.constant(points), steps=3)
print(*("%.2f" % number for number in model.cluster_centers().ravel()))
