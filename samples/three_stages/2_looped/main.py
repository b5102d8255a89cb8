import compat_shims.v1 as tf
from compat_shims import Model, batches, eager, inputs

import readings
from model import build_model

with eager():
    dataset = readings.load("data/weather.csv")
features, rain = inputs(dataset.element_spec)
loss, train_op = build_model(features, rain)
saver = tf.train.Saver()

with Model() as model:
    model.initialize()
    latest = tf.train.latest_checkpoint("checkpoints")
    if latest:
        saver.restore(model, latest)

    train_step = model.step(loss, updates=train_op)
    for epoch in range(2):
        for batch in batches(dataset):
            batch_loss = train_step(batch)
            print(f"epoch {epoch} loss {batch_loss:.4f}")

    saver.save(model, "checkpoints/rain")
