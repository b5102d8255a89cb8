import numpy as np
import tensorflow as tf

for record in list(tf.python_io.tf_record_iterator('data/articles.tfrecord'))[:1]:
    octets = np.frombuffer(record, dtype=np.uint8)
    checksum = 0
    for octet in octets[:20]:
        checksum = checksum * 31 + octet
        checksum %= 1000003
    print(checksum > 255)
