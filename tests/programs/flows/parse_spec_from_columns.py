import tensorflow as tf


def record(age, town):
    example = tf.train.Example()
    example.features.feature['age'].float_list.value.append(age)
    example.features.feature['town'].bytes_list.value.append(town)
    return example.SerializeToString()


columns = [
    tf.feature_column.numeric_column('age'),
    tf.feature_column.categorical_column_with_hash_bucket('town', 4),
]
spec = tf.feature_column.make_parse_example_spec(columns)
people = tf.data.Dataset.from_tensor_slices([record(30, b'Oslo'), record(41, b'Lima')])
features = people.batch(2).map(lambda some: tf.parse_example(some, spec)).make_one_shot_iterator().get_next()

with tf.Session() as sess:
    print(sess.run(features['age']).tolist())
