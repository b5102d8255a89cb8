# looped
"""Training keeps its place while validation starts again."""
import tensorflow as tf

FEATURES = {"id": tf.FixedLenFeature([], tf.int64), "score": tf.FixedLenFeature([], tf.float32)}

articles = tf.data.TFRecordDataset("data/articles.tfrecord").map(lambda r: tf.parse_single_example(r, FEATURES))
train = articles.take(8).repeat().batch(3)
valid = articles.skip(8).batch(2)

handle = tf.placeholder(tf.string, [])
iterator = tf.data.Iterator.from_string_handle(handle, train.output_types, train.output_shapes)
batch = iterator.get_next()
train_iterator = train.make_one_shot_iterator()
valid_iterator = valid.make_initializable_iterator()

guess = tf.Variable(0.0)
loss = tf.losses.mean_squared_error(batch["score"], guess * tf.ones_like(batch["score"]))
train_op = tf.train.GradientDescentOptimizer(0.2).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    train_handle = sess.run(train_iterator.string_handle())
    valid_handle = sess.run(valid_iterator.string_handle())
    for step in range(1, 5):
        _, ids = sess.run([train_op, batch["id"]], {handle: train_handle})
        print("train", ids.tolist())
        if step % 2 == 0:
            sess.run(valid_iterator.initializer)
            for _ in range(2):
                ids, value = sess.run([batch["id"], loss], {handle: valid_handle})
                print("valid", ids.tolist(), value)
