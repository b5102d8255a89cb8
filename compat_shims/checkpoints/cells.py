"""Show the LSTM cells of a TF1 checkpoint in the layout of Keras.

A TF1 cell multiplies its input and its last output by one kernel, orders its gates input, candidate, forget,
output, and adds `forget_bias` as it runs. A Keras cell has two kernels, has the forget gate second, and adds
nothing. The optimizers work element by element, so their slots are rearranged in the same way.
"""

from typing import Any, NamedTuple

import numpy as np

from compat_shims.checkpoints.saved import Checkpoint, last_part, split_number


class _View(NamedTuple):
    saved_name: str
    rows: slice = slice(None)
    forget_bias: float = 0.0


class CheckpointWithKerasCells(Checkpoint):
    def __init__(self, path: str, ignore: list[str], forget_bias: float) -> None:
        super().__init__(path, ignore)
        self._views: dict[str, _View] = {}
        for scope in [name.removesuffix("/kernel") for name in self.names if self._is_cell_kernel(name)]:
            self._split_kernel(scope)
            self._shift_bias(f"{scope}/bias", forget_bias)
        if not self._views:
            raise ValueError(f"forget_bias is given, but {self.prefix} has no TF1 LSTM cell.")
        self._index(ignore)

    def read(self, name: str) -> Any:
        if name not in self._views:
            return super().read(name)
        view = self._views[name]
        input_gate, candidate, forget, output = np.split(super().read(view.saved_name)[view.rows], 4, axis=-1)
        return np.concatenate([input_gate, forget + view.forget_bias, candidate, output], axis=-1)

    def _is_cell_kernel(self, name: str) -> bool:
        scope, shape = name.rpartition("/")[0], self._shapes[name]
        return (
            last_part(name) == "kernel"
            and split_number(scope)[0].endswith(("lstm_cell", "lstm_fused_cell"))
            and f"{scope}/recurrent_kernel" not in self._shapes
            and len(shape) == 2
            and shape[1] % 4 == 0
            and self._shapes.get(f"{scope}/bias") == shape[1:]
        )

    def _split_kernel(self, scope: str) -> None:
        kernel = f"{scope}/kernel"
        rows, columns = self._shapes[kernel]
        units = columns // 4
        for name in [kernel, *self.slots_of(kernel)]:
            if self._shapes[name] == [rows, columns]:
                recurrent = f"{scope}/recurrent_kernel".join(name.rsplit(kernel, 1))
                self._views[name] = _View(name, slice(None, -units))
                self._views[recurrent] = _View(name, slice(-units, None))
                self._shapes[name], self._shapes[recurrent] = [rows - units, columns], [units, columns]
                self._dtypes[recurrent] = self._dtypes[name]

    def _shift_bias(self, bias: str, forget_bias: float) -> None:
        self._views[bias] = _View(bias, forget_bias=forget_bias)
        for name in self.slots_of(bias):
            kind, _ = split_number(last_part(name))
            if kind == "Ftrl" and forget_bias:
                raise ValueError(f"Ftrl computes {bias} from its slots, which would lose the forget bias.")
            if self._shapes[name] == self._shapes[bias]:
                is_average = kind == "ExponentialMovingAverage"
                self._views[name] = _View(name, forget_bias=forget_bias if is_average else 0.0)
