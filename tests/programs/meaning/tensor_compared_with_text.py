# shimmed
import tensorflow as tf


def mark(line):
    fields = tf.decode_csv(line, [[""], [""]])
    if "b" in fields or fields[0] == "a":
        return tf.constant("special")
    return fields[1]


dataset = tf.data.Dataset.from_tensor_slices(["a,x", "b,y"]).map(mark)
word = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(word).decode(), sess.run(word).decode())
