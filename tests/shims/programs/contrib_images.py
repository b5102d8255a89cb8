"""The transforms and warps of contrib.image, with their static shapes and gradients."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib import image

random = np.random.RandomState(0)
batch = tf.constant(random.uniform(0, 9, [2, 4, 5, 1]), tf.float32)
grey = tf.cast(batch[0, :, :, 0] * 20, tf.uint8)
flow = tf.constant(random.uniform(-2, 2, [2, 4, 5, 2]), tf.float32)
points, values, queries = (random.uniform(0, 3, [1, count, 2]) for count in (5, 5, 2))
controls = np.float32([[[1, 1], [2, 3], [2, 1]]] * 2)
shift = image.translations_to_projective_transforms([1, 0.5])
both = image.compose_transforms(shift, image.angles_to_projective_transforms(0.4, 4.0, 5.0))
results = {
    "rotate": image.rotate(batch, [0.3, -1.0], "bilinear"),
    "nearest": image.rotate(grey, 0.7),
    "bytes": image.rotate(grey, 0.7, "BILINEAR"),
    "translate": image.translate(batch[1], [1.5, -1], "BILINEAR"),
    "halfway": image.translate(grey, [0.5, -0.5]),
    "project": image.transform(batch[0], [1, 0.2, 0, 0, 1, 0.3, 0.05, 0], "BILINEAR", output_shape=[2, 3]),
    "compose": both,
    "matrices": image.flat_transforms_to_matrices(both),
    "dense": image.dense_image_warp(batch, flow),
    "sparse": image.sparse_image_warp(batch, controls, controls * 1.1, num_boundary_points=2)[0],
}
for order in (1, 2, 3, 4):
    results["spline %d" % order] = image.interpolate_spline(points, values, queries, order, 0.01)
results["rotate gradient"] = tf.gradients(results["rotate"], batch)[0]
results["flow gradient"] = tf.gradients(results["dense"], flow)[0][0, 1]
print(*(results[name].shape for name in ("rotate", "nearest", "translate", "project", "dense", "sparse")))
with tf.Session() as sess:
    for name, value in sess.run(results).items():
        print(name, value.dtype, *("%.2f" % number for number in value.ravel()))
