"""A Keras callback for the losses that `tf.keras` logged in TensorFlow 1.15."""

from typing import Any

import tf_keras


class MeanOverBatches(tf_keras.callbacks.Callback):  # type: ignore[misc]
    """Make each batch count alike in the logged losses, where tf-keras weights a batch by its size.

    Leave it out once all batches have one size, or the mean over the samples is wanted.
    """

    def __init__(self) -> None:
        super().__init__()
        self._before: dict[str, tuple[float, float]] = {}

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        for tracker in self.model.metrics:
            if tracker.name.endswith("loss") and type(tracker) is tf_keras.metrics.Mean:
                total, count = self._before[tracker.name] if batch else (0.0, 0.0)
                loss = (float(tracker.total) - total) / (float(tracker.count) - count)
                tracker.total.assign(total + loss)
                tracker.count.assign(count + 1)
                self._before[tracker.name] = (float(tracker.total), count + 1)

    on_test_batch_end = on_train_batch_end
