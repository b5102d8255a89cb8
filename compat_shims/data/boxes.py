"""Non-maximum suppression as TensorFlow 1.15 did it.

It suppressed a box whose overlap was exactly the threshold, so a threshold of 0 kept only the best box.
It also compared each chosen box with itself, so a box with no area was chosen again and again until the
result was full. Use the functions of `tf.image` once neither matters.
"""

from typing import Any

import tensorflow as tf

_NO_THRESHOLD = float("-inf")


def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = _NO_THRESHOLD,
    name: str | None = None,
) -> tf.Tensor:
    """Return the indices of the chosen boxes, best first."""
    boxes, threshold = tf.convert_to_tensor(boxes), tf.cast(iou_threshold, tf.float32)
    count = tf.cast(max_output_size, tf.int32)
    chosen = tf.image.non_max_suppression(
        boxes,
        scores,
        tf.where(threshold > 0, count, tf.minimum(count, 1)),
        tf.math.nextafter(threshold, 0.0),
        score_threshold,
    )
    is_stuck = (_areas(tf.gather(boxes, chosen)) <= 0) & (threshold > 0)
    return tf.identity(_repeat_first(chosen, is_stuck, count), name or "non_max_suppression")


def non_max_suppression_padded(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = _NO_THRESHOLD,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the indices, perhaps padded with zeros, and how many of them are chosen boxes."""
    chosen = non_max_suppression(boxes, scores, max_output_size, iou_threshold, score_threshold, name)
    count = tf.size(chosen)
    if pad_to_max_output_size:
        chosen = tf.reshape(tf.pad(chosen, [[0, max_output_size - count]]), [max_output_size])
    return chosen, count


def non_max_suppression_overlaps(
    overlaps: Any,
    scores: Any,
    max_output_size: Any,
    overlap_threshold: Any = 0.5,
    score_threshold: Any = _NO_THRESHOLD,
    name: str | None = None,
) -> tf.Tensor:
    """Return the indices of the chosen boxes, given the overlap of each pair."""
    overlaps, threshold = tf.cast(overlaps, tf.float32), tf.cast(overlap_threshold, tf.float32)
    suppresses = tf.cast(overlaps >= threshold, tf.float32)
    chosen = tf.image.non_max_suppression_overlaps(suppresses, scores, max_output_size, 0.5, score_threshold)
    is_stuck = tf.gather(tf.linalg.diag_part(overlaps), chosen) < threshold
    repeated = _repeat_first(chosen, is_stuck, tf.cast(max_output_size, tf.int32))
    return tf.identity(repeated, name or "non_max_suppression_overlaps")


def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = _NO_THRESHOLD,
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the indices and the lowered scores. The threshold also holds where there is a sigma."""
    boxes, scores = tf.cast(boxes, tf.float32), tf.cast(scores, tf.float32)
    decay = tf.math.divide_no_nan(-0.5, tf.cast(soft_nms_sigma, tf.float32))

    def has_more(left: tf.Tensor, chosen: tf.Tensor, _: tf.Tensor) -> tf.Tensor:
        return (tf.size(chosen) < max_output_size) & tf.reduce_any(left > score_threshold)

    def choose_best(left: tf.Tensor, chosen: tf.Tensor, kept: tf.Tensor) -> tuple[tf.Tensor, ...]:
        best = tf.argmax(left, output_type=tf.int32)
        overlaps = _overlaps_with(boxes[best], boxes)
        survives = (overlaps < iou_threshold) & (left > score_threshold)
        lowered = tf.where(survives, left * tf.exp(decay * tf.square(overlaps)), _NO_THRESHOLD)
        return lowered, tf.concat([chosen, [best]], 0), tf.concat([kept, [left[best]]], 0)

    start = (scores, tf.zeros([0], tf.int32), tf.zeros([0]))
    _, chosen, kept = tf.while_loop(has_more, choose_best, start, (tf.TensorShape([None]),) * 3, name=name)
    return chosen, kept


def _areas(boxes: tf.Tensor) -> tf.Tensor:
    return tf.reduce_prod(tf.abs(boxes[..., 2:] - boxes[..., :2]), -1)


def _overlaps_with(box: tf.Tensor, boxes: tf.Tensor) -> tf.Tensor:
    """Intersection over union. Either pair of opposite corners gives a box."""
    low = tf.maximum(tf.minimum(box[:2], box[2:]), tf.minimum(boxes[:, :2], boxes[:, 2:]))
    high = tf.minimum(tf.maximum(box[:2], box[2:]), tf.maximum(boxes[:, :2], boxes[:, 2:]))
    shared = tf.reduce_prod(tf.maximum(high - low, 0.0), -1)
    return tf.math.divide_no_nan(shared, _areas(box) + _areas(boxes) - shared)


def _repeat_first(chosen: tf.Tensor, is_stuck: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """From the first stuck box on, fill all `count` places with it."""
    first = tf.argmax(tf.cast(tf.concat([is_stuck, [True]], 0), tf.int32), output_type=tf.int32)
    length = tf.where(first < tf.size(chosen), count, first)
    return tf.gather(chosen, tf.minimum(tf.range(length), first))
