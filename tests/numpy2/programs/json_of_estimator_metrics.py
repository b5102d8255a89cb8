import json

import tensorflow as tf


def input_fn():
    return tf.data.Dataset.from_tensor_slices(({'x': [[1.0], [2.0], [3.0]]}, [1.0, 2.0, 4.0])).batch(2)

def model_fn(features, labels, mode):
    out = features['x'] * tf.get_variable('w', initializer=1.0)
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, predictions={'y': out})
    return tf.estimator.EstimatorSpec(mode, loss=tf.reduce_mean(tf.abs(out[:, 0] - labels)))

estimator = tf.estimator.Estimator(model_fn, model_dir='model')
metrics = estimator.evaluate(input_fn)
metrics['percent'] = metrics['loss'] * 100
print(json.dumps({'percent': metrics['percent']}))
for row in estimator.predict(input_fn):
    print(float(row['y']), 'y=%.1f' % row['y'])
