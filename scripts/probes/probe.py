"""A call, and the grid of arguments that it is tried on."""

import itertools
import textwrap

KERAS_IMPORTS = {"tf.keras": "from tensorflow import keras", "keras": "import keras"}


class Unsized:
    """An array whose sizes are known only at run time, as those of a decoded picture are."""

    def __init__(self, array):
        self.array = array


class Probe:
    """An expression that gives tensors."""

    def __init__(self, code, **grid):
        self.code, self.grid = code, grid

    @property
    def title(self):
        return self.code

    def cases(self):
        return [dict(zip(self.grid, values)) for values in itertools.product(*self.grid.values())]

    def module(self):
        """A TF1 module with a function `probe`."""
        return f"import tensorflow as tf\n\n\ndef probe({', '.join(self.grid)}):\n    return {self.code}\n"


class KerasProbe(Probe):
    """The body of a function that uses one of the two Keras packages, and returns plain values."""

    def __init__(self, package, title, code):
        super().__init__(textwrap.dedent(code).strip())
        self.package, self._title = package, title

    @property
    def title(self):
        return f"{self.package}: {self._title}"

    def module(self):
        imports = ["import os", "import numpy as np", "import tensorflow as tf", KERAS_IMPORTS[self.package]]
        return "\n".join([*imports, "", "", "def probe():", textwrap.indent(self.code, "    "), ""])


def each(names, template, **grid):
    return [Probe(template.replace("OP", name), **grid) for name in names.split()]
