import tensorflow as tf
from tensorflow.contrib.data.python.ops import batching, grouping
from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.framework import constant_op, dtypes, ops
from tensorflow.python.lib.io import file_io
from tensorflow.python.ops import array_ops, lookup_ops, math_ops

with file_io.FileIO('words.txt', mode='w') as words:
    words.write('ant\nbee\ncat\n')
table = lookup_ops.index_table_from_file('words.txt', default_value=7)
sizes = lookup_ops.HashTable(lookup_ops.KeyValueTensorInitializer(['ant', 'cat'], [1, 9]), -1)
names = lookup_ops.index_to_string_table_from_tensor(vocabulary_list=['zero', 'one'])

animals = dataset_ops.Dataset.from_tensor_slices(ops.convert_to_tensor(['cat', 'dog', 'ant', 'bee']))
animals = animals.apply(batching.map_and_batch(lambda name: (table.lookup(name), sizes.lookup(name)), 1))
animals = animals.apply(grouping.group_by_window(lambda ids, _: ids[0] % 2, lambda _, some: some.batch(2), 2))
iterator = animals.make_initializable_iterator()
ids, size = iterator.get_next()
scaled = math_ops.cast(array_ops.reshape(ids, [-1]), dtypes.float32) * constant_op.constant(0.5)

with tf.Session() as sess:
    sess.run([lookup_ops.tables_initializer(), iterator.initializer])
    print(sess.run(names.lookup(tf.constant(1, tf.int64))))
    for _ in range(2):
        print([part.tolist() for part in sess.run([scaled, size])])
