"""The one function of the projector plugin whose parameters TensorBoard has since renamed."""

from typing import Any

from tensorboard.plugins import projector


def visualize_embeddings(summary_writer: Any, config: projector.ProjectorConfig) -> None:
    projector.visualize_embeddings(summary_writer.get_logdir(), config)
