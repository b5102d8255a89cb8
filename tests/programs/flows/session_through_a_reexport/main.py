import tensorflow as tf
from api import numbers, sess

try:
    while True:
        print(int(sess.run(numbers)))
except tf.errors.OutOfRangeError:
    print("end of data")
