import tensorflow as tf

train = tf.data.Dataset.range(6).batch(2)
validation = train.take(1)
iterator = tf.data.Iterator.from_structure(train.output_types, train.output_shapes)
init_op = iterator.make_initializer(train)
validation_init_op = iterator.make_initializer(validation)
batch = iterator.get_next()
