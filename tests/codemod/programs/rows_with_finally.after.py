import tensorflow as tf

rows = tf.data.Dataset.from_tensor_slices([[1, 2], [3, 4]])
try:
    for element in rows.as_numpy_iterator():
        print(element)
    print("done")
finally:
    pass
