import tensorflow as tf

x = tf.data.Dataset.range(4).make_one_shot_iterator().get_next()
terms = []
for power in (1, 2):
    terms.append(x ** power)
result = terms[0] - terms[1] * power
print(isinstance(x, tf.Tensor))

with tf.Session() as sess:
    for step in range(4):
        print(int(sess.run(result)))
