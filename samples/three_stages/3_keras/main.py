import tensorflow as tf

import readings
from model import build_model

model, optimizer = build_model()
checkpoint = tf.train.Checkpoint(model=model, optimizer=optimizer)
latest = tf.train.latest_checkpoint("keras_checkpoints")
if latest:
    checkpoint.restore(latest).assert_consumed()


@tf.function(input_signature=[tf.TensorSpec([None, 2]), tf.TensorSpec([None])])
def train_step(features, rain):
    with tf.GradientTape() as tape:
        logits = model(features, training=True)
        loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(rain, logits[:, 0]))
    optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return loss


for epoch in range(2):
    # Building the dataset again replays the seeded order, as the initializer did.
    for features, rain in readings.load("data/weather.csv"):
        print(f"epoch {epoch} loss {train_step(features, rain):.4f}")

checkpoint.save("keras_checkpoints/rain")
