import tensorflow as tf
from compat_shims import Model, batches, graph, inputs, tf1
from compat_shims.data import fresh

import readings
from model import build_model

dataset = fresh(lambda: readings.load("data/weather.csv"))

with graph():
    features, rain = inputs(dataset.element_spec)
    loss, train_op = build_model(features, rain)
    saver = tf1.train.Saver()

with Model() as model:
    train_step = model.step(loss, updates=train_op)
    model.initialize()
    latest = tf.train.latest_checkpoint("checkpoints")
    if latest:
        saver.restore(model, latest)

    for epoch in range(2):
        for batch in batches(dataset):
            batch_loss = train_step(batch)
            print(f"epoch {epoch} loss {batch_loss:.4f}")

    saver.save(model, "checkpoints/rain")
