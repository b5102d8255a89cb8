import json

import tensorflow as tf

x = tf.placeholder(tf.float32, [None])
w = tf.get_variable('w', initializer=2.0)
loss = tf.reduce_mean(tf.square(x * w))
def evaluate(sess, batches):
    total = 0.0
    for batch in batches:
        total += sess.run(loss, {x: batch})
    return {'loss': total / len(batches)}
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    results = evaluate(sess, [[1, 2], [3]])
with open('r.json', 'w') as f:
    json.dump(results, f)
print(open('r.json').read())
