import tensorflow as tf

heights = tf.constant([1.5, 1.7, 1.9, 1.6])
ages = tf.constant([20, 30, 40, 50])
# One person at a time.
examples = tf.data.Dataset.from_tensor_slices((heights, ages)).repeat()
batches = examples.batch(2, drop_remainder=True)  # In pairs.


def compute_growth(height, age):
    # Growth per year.
    growth = height / tf.cast(age, tf.float32)
    return growth


iterator = iter(batches)
height, age = next(iterator)
print(compute_growth(height, age).numpy())
height, age = next(iterator)
print(compute_growth(height, age).numpy())
