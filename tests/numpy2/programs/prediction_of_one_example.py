import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2])
logits = tf.layers.dense(x, 3, kernel_initializer=tf.constant_initializer([[1, 0, 0], [0, 0, 1]]))
best = tf.argmax(logits, 1)
names = ['a', 'b', 'c']
out = np.zeros(2)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for i, row in enumerate([[1, 0], [0, 1]]):
        guess, scores = sess.run([best, logits], {x: [row]})
        out[i] = scores[:, 0]
        print(names[int(guess)], 'class %d' % guess, int(np.argmax(scores, axis=1)))
print(out.tolist())
