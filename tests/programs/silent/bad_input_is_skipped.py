"""A program that skips bad input sees which input TensorFlow refuses."""
import tensorflow as tf

rows = tf.data.Dataset.from_tensor_slices(["1,2.5,a", "+7,1,b", "3, ,c", ",4,", "5,Infinity,d", "6,,e"])
rows = rows.map(lambda row: tuple(tf.decode_csv(row, [[-1], tf.constant([], tf.float32), ["none"]])))
row = rows.apply(tf.data.experimental.ignore_errors()).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    try:
        while True:
            number, value, word = sess.run(row)
            print(number, value, word)
    except tf.errors.OutOfRangeError:
        pass

with tf.python_io.TFRecordWriter("whole.tfrecord") as writer:
    for record in (b"first", b"other", b"third"):
        writer.write(record)
with open("whole.tfrecord", "rb") as file:
    whole = file.read()
for damaged in (whole[:-5], whole[:47], whole[:35] + b"!" + whole[36:]):
    with open("damaged.tfrecord", "wb") as file:
        file.write(damaged)
    records = tf.python_io.tf_record_iterator("damaged.tfrecord")
    for _ in range(4):
        try:
            print(next(records, "end"))
        except tf.errors.DataLossError:
            print("damaged")
