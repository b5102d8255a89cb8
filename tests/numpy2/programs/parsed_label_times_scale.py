import tensorflow as tf

example = tf.train.Example(features=tf.train.Features(feature={
    'label': tf.train.Feature(int64_list=tf.train.Int64List(value=[200])),
    'w': tf.train.Feature(float_list=tf.train.FloatList(value=[0.3]))})).SerializeToString()
def parse(record):
    parsed = tf.parse_single_example(record, {'label': tf.FixedLenFeature([1], tf.int64), 'w': tf.FixedLenFeature([], tf.float32)})
    return {'label': parsed['label'], 'small': tf.cast(parsed['label'][0], tf.uint8), 'w': parsed['w']}
item = tf.data.Dataset.from_tensors(example).map(parse).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    got = sess.run(item)
print(int(got['label']), got['small'] + 100, got['w'] <= 0.3, f"{got['small'] * 2}")
