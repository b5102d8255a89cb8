"""Each call of `run_n` has a session of its own, so it reads its input from the start."""
import tensorflow as tf

number = tf.data.Dataset.range(10).make_one_shot_iterator().get_next()
square = number * number
for count in (2, 3):
    results = tf.contrib.learn.run_n({"number": number, "square": square}, n=count)
    print([(int(one["number"]), int(one["square"])) for one in results])

end = tf.train.range_input_producer(5, shuffle=False).dequeue()
padded = tf.train.batch([tf.range(end + 1)], 3, dynamic_pad=True)
first = tf.contrib.learn.run_n({"y": padded}, n=1, feed_dict=None)
print(first[0]["y"].tolist())

scale = tf.placeholder(tf.float32, [])
outputs = {"half": scale / 2}
print([float(one["half"]) for one in tf.contrib.learn.run_n(outputs, {scale: 3}, n=2)])
