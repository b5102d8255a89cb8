# looped
"""A graph seed and op seeds together fix the order of the rows and the first weights."""
import tensorflow as tf

tf.set_random_seed(11)


def parse(line):
    day, _, temperature, humidity, rain = tf.decode_csv(line, [[0], [""], [0.0], [60.0], [0.0]])
    return day, tf.stack([temperature / 25.0, humidity / 100.0]), rain


dataset = tf.data.TextLineDataset("data/weather.csv").skip(1).map(parse)
dataset = dataset.shuffle(8, seed=2).repeat(2).batch(12)
days, features, rain = dataset.make_one_shot_iterator().get_next()

weights = tf.Variable(tf.random_normal([2, 1], seed=5), name="weights")
logits = tf.squeeze(tf.matmul(features, weights), 1)
loss = tf.losses.sigmoid_cross_entropy(rain, logits)
train_op = tf.train.GradientDescentOptimizer(0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    try:
        while True:
            _, seen, value = sess.run([train_op, days, loss])
            print(seen.tolist(), value)
    except tf.errors.OutOfRangeError:
        print("weights", sess.run(weights).ravel().tolist())
