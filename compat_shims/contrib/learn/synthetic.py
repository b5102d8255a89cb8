"""Points on circles and spirals. To do without them, use scikit-learn's `make_circles`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from compat_shims.contrib.learn.datasets import Dataset


def circles(
    n_samples: int = 100,
    noise: float | None = None,
    seed: int | None = None,
    factor: float = 0.8,
    n_classes: int = 2,
) -> Dataset:
    if seed is not None:
        np.random.seed(seed)
    per_class, left_over = divmod(n_samples, n_classes)
    angles = np.linspace(0, 2 * np.pi, per_class)
    rings = [np.stack([np.cos(angles), np.sin(angles)], 1) * factor**label for label in range(n_classes)]
    # The two coordinates of a left-over point come from different angles.
    across, up = (np.random.rand(left_over) * 2 * np.pi for _ in range(2))
    return _mixed(rings, np.stack([np.cos(across), np.sin(up)], 1), noise)


def spirals(
    n_samples: int = 100,
    noise: float | None = None,
    seed: int | None = None,
    mode: str = "archimedes",
    n_loops: int = 2,
    *,
    exp_scale: float = 0.1,
) -> Dataset:
    radii: dict[str, Callable[[Any], Any]] = {
        "archimedes": lambda angles: angles,
        "bernoulli": lambda angles: np.exp(exp_scale * angles),
        "fermat": np.sqrt,
    }
    if mode not in radii:
        raise ValueError(f"There is no spiral named {mode!r}. The names are {', '.join(radii)}.")

    def arm(angles: Any, turn: float) -> Any:
        points = radii[mode](angles)[:, None] * np.stack([np.cos(angles + turn), np.sin(angles + turn)], 1)
        return points / np.abs(points).max(axis=0, initial=0)

    if seed is not None:
        np.random.seed(seed)
    angles = np.linspace(0, 2 * n_loops * np.pi, n_samples // 2)
    return _mixed(
        [arm(angles, 0), arm(angles, np.pi)], arm(np.random.rand(n_samples % 2) * 2 * np.pi, 0), noise
    )


def _mixed(classes: list[Any], left_over: Any, noise: float | None) -> Dataset:
    """The points that do not divide among the classes get label 0."""
    points = np.concatenate([*classes, left_over])
    labels = np.repeat([*range(len(classes)), 0], [*map(len, classes), len(left_over)]).astype(np.int32)
    order = np.random.permutation(len(points))
    if noise is not None:
        points += np.random.normal(scale=noise, size=points.shape)
    return Dataset(points[order], labels[order])


SYNTHETIC: dict[str, Callable[..., Dataset]] = {"circles": circles, "spirals": spirals}


def make_dataset(
    name: str, n_samples: int = 100, noise: float | None = None, seed: int | None = 42, **kwargs: Any
) -> Dataset:
    if name not in SYNTHETIC:
        raise ValueError(
            f"There is no synthetic dataset named {name!r}. The names are {', '.join(SYNTHETIC)}."
        )
    return SYNTHETIC[name](n_samples, noise, seed, **kwargs)
