import tensorflow as tf

FEATURES = {"image": tf.io.FixedLenFeature([], tf.string), "label": tf.io.FixedLenFeature([], tf.int64)}

filenames = tf.data.Dataset.from_tensor_slices(["train.tfrecord"]).repeat(2)


def parse(record):
    # This takes many records at once, which is several times faster.
    example = tf.io.parse_example(record, FEATURES)
    image = tf.reshape(tf.io.decode_raw(example["image"], tf.uint8), [-1, 28, 28])
    return image, example["label"]


batches = (
    tf.data.TFRecordDataset(filenames)
    .batch(128)
    .map(parse)
    .unbatch()
    .shuffle(1000)
    .batch(32, drop_remainder=True)
)

for x, y in batches.as_numpy_iterator():
    print(x.shape, y)
print("done")
