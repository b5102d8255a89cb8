"""Crops, box suppression and resizing give other results under the same names in TF2."""
import numpy as np
import tensorflow as tf

BOXES = np.float32([[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 1, 1, 2], [5, 5, 5, 5], [0, 3, 1, 4]])
SCORES = np.float32([0.9, 0.8, 0.7, 0.6, 0.5])


def describe(index):
    picture = tf.image.decode_png(tf.image.encode_png(tf.zeros([12 + index * 8, 10, 3], tf.uint8)))
    threshold = tf.to_float(index) / 2
    return (
        tf.shape(tf.image.central_crop(picture, 0.8)),
        tf.image.non_max_suppression(BOXES, SCORES, 5, threshold),
        tf.image.non_max_suppression_padded(BOXES, SCORES, 4, threshold, 0.65, True)[0],
        tf.image.non_max_suppression_with_scores(BOXES, SCORES, 3, 0.6, 0.1, soft_nms_sigma=0.5)[1],
        picture,
    )


numbers = tf.data.Dataset.from_tensor_slices([0, 1])
size, chosen, padded, scores, picture = numbers.map(describe).make_one_shot_iterator().get_next()
resized = tf.image.resize_images(picture, [12, 10])
with tf.Session() as sess:
    for _ in range(2):
        values = sess.run([size, chosen, padded, scores, resized])
        print([value.tolist() for value in values[:-1]], values[-1].dtype)
