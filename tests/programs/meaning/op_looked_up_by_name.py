# shimmed
import tensorflow as tf

fn = getattr(tf, "log")
x = fn(tf.data.Dataset.from_tensor_slices([1.0, 4.0]).make_one_shot_iterator().get_next())
with tf.Session() as s:
    print(round(float(s.run(x)), 3), round(float(s.run(x)), 3))
