"""Carry the trained state over, once. Nothing else in this stage needs the shims."""

import tensorflow as tf
from compat_shims import load_tf1_checkpoint

from model import build_model

model, optimizer = build_model()
load_tf1_checkpoint("checkpoints", model, optimizer)
tf.train.Checkpoint(model=model, optimizer=optimizer).save("keras_checkpoints/rain")
