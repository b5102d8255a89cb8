import compat_shims.v1 as tf
from compat_shims import Model, batches, eager, inputs

from project import load

with eager():
    dataset = tf.data.Dataset.from_tensor_slices(load()).batch(32)
images, labels = inputs(dataset.element_spec)

logits = tf.layers.dense(images, 10)
loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
train_op = tf.train.AdamOptimizer().minimize(loss)

with Model() as model:
    model.initialize()
    train_step = model.step(loss, updates=train_op)
    for epoch in range(3):
        for batch in batches(dataset):
            value = train_step(batch)
            print(epoch, value)
