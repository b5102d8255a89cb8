"""What each optimizer keeps for a variable, and how to reach it.

No family of optimizers has a public way both to make its slots and to find them. The private names that
this takes are all in this file.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import tensorflow as tf

# For each algorithm, what TF1 calls its slots in a checkpoint, and those slots in their order there.
_TF1_SLOTS = {
    "GradientDescent": [],
    "Momentum": ["momentum"],
    "Adam": ["m", "v"],
    "Adagrad": ["accumulator"],
    "RMSProp": ["rms", "mg", "momentum"],
    "Adadelta": ["accum", "accum_update"],
    "Ftrl": ["accum", "linear"],
}
_KERAS_ALGORITHMS = {
    "SGD": "Momentum",
    "Adam": "Adam",
    "Adagrad": "Adagrad",
    "RMSprop": "RMSProp",
    "Adadelta": "Adadelta",
}
_KEEP_TF1 = "Keep the program's optimizer, from tf.compat.v1.train."


class Optimizer(ABC):
    """One of the caller's optimizers, seen as the TF1 optimizer whose state it takes."""

    def __init__(self, optimizer: Any, algorithm: str, centered: bool) -> None:
        self.optimizer = optimizer
        self.algorithm = algorithm
        self.slot_name = algorithm
        self.slots = [slot for slot in _TF1_SLOTS[algorithm] if slot != "mg" or centered]

    def __str__(self) -> str:
        return type(self.optimizer).__name__

    def can_train(self, variable: Any) -> bool:
        """False if the optimizer is built already, for other variables."""
        return True

    @abstractmethod
    def build(self, variables: list[Any]) -> None:
        """Make the slots that do not exist yet."""

    @abstractmethod
    def assign_slot(self, variable: Any, slot: str, value: Any) -> None:
        """Take the value of a TF1 slot."""


class TF1Optimizer(Optimizer):
    """An optimizer of `tf.compat.v1.train`, whose state is TF1's."""

    def __init__(self, optimizer: Any) -> None:
        algorithm = type(optimizer).__name__.removesuffix("Optimizer")
        super().__init__(optimizer, algorithm, centered=algorithm == "RMSProp" and optimizer._centered)
        self.slot_name = optimizer.get_name()

    def build(self, variables: list[Any]) -> None:
        self.optimizer._create_slots([_tf_variable(variable) for variable in variables])

    def assign_slot(self, variable: Any, slot: str, value: Any) -> None:
        self.optimizer.get_slot(_tf_variable(variable), slot).assign(value)

    def assign_powers(self, powers: list[float]) -> None:
        for variable, power in zip(self.optimizer._get_beta_accumulators(), powers, strict=True):
            variable.assign(power)


class KerasOptimizer(Optimizer):
    """An optimizer of Keras 3. It counts its own steps, for its schedule and for Adam's bias correction."""

    _PLACES: ClassVar = {
        "Momentum": {"momentum": "momentums"},
        "Adam": {"m": "_momentums", "v": "_velocities"},
        "Adagrad": {"accumulator": "_accumulators"},
        "RMSProp": {"rms": "_velocities", "mg": "_average_gradients", "momentum": "_momentums"},
        "Adadelta": {"accum": "_accumulated_grads", "accum_update": "_accumulated_delta_vars"},
    }

    def __init__(self, optimizer: Any) -> None:
        algorithm = _KERAS_ALGORITHMS[type(optimizer).__name__]
        if algorithm == "Momentum" and not optimizer.momentum:
            algorithm = "GradientDescent"
        super().__init__(optimizer, algorithm, centered=algorithm == "RMSProp" and optimizer.centered)
        for option in ("amsgrad", "use_ema", "gradient_accumulation_steps"):
            if vars(optimizer).get(option):
                raise ValueError(f"With {option}, {self} has state that no TF1 optimizer saved.")
        if algorithm == "Momentum" and self.has_schedule:
            raise ValueError(
                "Keras's SGD keeps the learning rate inside its momentum, so under a schedule it takes other "
                f"steps than MomentumOptimizer. {_KEEP_TF1}"
            )

    @property
    def has_schedule(self) -> bool:
        return callable(self.optimizer._learning_rate)

    @property
    def betas(self) -> list[float]:
        betas = self.optimizer.beta_1, self.optimizer.beta_2
        return [float(tf.cast(beta() if callable(beta) else beta, tf.float32)) for beta in betas]

    def can_train(self, variable: Any) -> bool:
        known = self.optimizer._trainable_variables_indices
        return not self.optimizer.built or self.optimizer._var_key(variable) in known

    def build(self, variables: list[Any]) -> None:
        self.optimizer.build(variables)

    def assign_slot(self, variable: Any, slot: str, value: Any) -> None:
        if self.algorithm == "Momentum":
            # TF1 sums gradients, and Keras sums the updates that they cause.
            value = value * -float(self.optimizer.learning_rate.numpy())
        elif slot == "momentum" and not self.optimizer.momentum:
            return  # TF1's RMSProp has this slot even where it multiplies it by zero.
        self._slot(variable, slot).assign(value)

    def assign_step(self, step: int) -> None:
        self.optimizer.iterations.assign(step)

    def _slot(self, variable: Any, slot: str) -> Any:
        return vars(self.optimizer)[self._PLACES[self.algorithm][slot]][self._index(variable)]

    def _index(self, variable: Any) -> Any:
        return self.optimizer._get_variable_index(variable)


class TFKerasOptimizer(KerasOptimizer):
    """An optimizer of `tf_keras.optimizers`."""

    def can_train(self, variable: Any) -> bool:
        known = vars(self.optimizer).get("_index_dict")
        return known is None or self.optimizer._var_key(variable) in known

    def build(self, variables: list[Any]) -> None:
        if "_index_dict" not in vars(self.optimizer):
            self.optimizer.build(variables)

    def _index(self, variable: Any) -> Any:
        return self.optimizer._index_dict[self.optimizer._var_key(variable)]


class LegacyKerasOptimizer(KerasOptimizer):
    """An optimizer of `tf_keras.optimizers.legacy`."""

    _RENAMED: ClassVar = {"accum": "accum_grad", "accum_update": "accum_var"}

    def __init__(self, optimizer: Any) -> None:
        super().__init__(optimizer)
        if self.algorithm == "RMSProp" and not optimizer.momentum:
            raise ValueError(
                "Without momentum, the legacy RMSprop adds epsilon outside the square root, so it takes "
                "other steps than RMSPropOptimizer. Use tf_keras.optimizers.RMSprop."
            )

    @property
    def has_schedule(self) -> bool:
        return callable(self.optimizer._hyper["learning_rate"]) or self.optimizer._initial_decay > 0

    def can_train(self, variable: Any) -> bool:
        return True

    def build(self, variables: list[Any]) -> None:
        self.optimizer._create_all_weights(variables)

    def _slot(self, variable: Any, slot: str) -> Any:
        return self.optimizer.get_slot(variable, self._RENAMED.get(slot, slot))


def adapt(optimizer: Any) -> Optimizer:
    """Go by the exact class, since a subclass such as AdamW may use the same state in another way."""
    module, name = type(optimizer).__module__, type(optimizer).__name__
    if module.startswith("tensorflow.python.training.") and name.removesuffix("Optimizer") in _TF1_SLOTS:
        return TF1Optimizer(optimizer)
    if name in _KERAS_ALGORITHMS:
        if module.startswith("keras.src.optimizers."):
            return KerasOptimizer(optimizer)
        if module.startswith("tf_keras.src.optimizers.legacy."):
            return LegacyKerasOptimizer(optimizer)
        if module.startswith("tf_keras.src.optimizers."):
            return TFKerasOptimizer(optimizer)
    raise ValueError(
        f"The state of {module}.{name} cannot be loaded. That works for Keras's "
        f"{', '.join(_KERAS_ALGORITHMS)}, and for tf.compat.v1.train's {', '.join(_TF1_SLOTS)}. "
        "To start the optimizer afresh, leave it out and pass weights_only=True."
    )


def _tf_variable(variable: Any) -> tf.Variable:
    return variable if isinstance(variable, tf.Variable) else variable.value
