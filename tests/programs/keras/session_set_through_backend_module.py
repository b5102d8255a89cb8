# shimmed
"""The old name of the backend's module, in a program that keeps its graph."""
import keras.backend.tensorflow_backend as KTF
import tensorflow as tf

weight = tf.Variable(2.0)
sess = tf.Session()
KTF.set_session(sess)
sess.run(weight.initializer)
print(KTF.get_session().run(weight * 3))
