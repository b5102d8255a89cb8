"""Subclasses of TensorFlow Probability's classes that are called as 1.15's were."""

from collections.abc import Callable
from typing import Any


def with_tf1_parameters(
    base: Any,
    parameters: str,
    translate: Callable[[dict[str, Any]], None] | None = None,
    members: dict[str, Any] | None = None,
) -> Any:
    """Return a subclass whose positional arguments are `parameters`. `translate` edits them for the base.

    The base's own keywords still work, since it uses them to copy and slice its instances.
    """
    names = parameters.split()

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        if len(args) > len(names):
            raise TypeError(f"{base.__name__} takes at most {len(names)} arguments: {', '.join(names)}.")
        arguments = dict(**dict(zip(names, args, strict=False)), **kwargs)
        if translate is not None:
            translate(arguments)
        base.__init__(self, **arguments)

    def _parameter_properties(cls: type, *args: Any, **kwargs: Any) -> Any:
        return base._parameter_properties(*args, **kwargs)

    namespace = {
        "__doc__": f"{base.__name__}({', '.join(names)})",
        "__module__": __name__,
        "__init__": __init__,
        # The library warns of a subclass that has its own constructor and inherits this.
        "_parameter_properties": classmethod(_parameter_properties),
    }
    return type(base)(base.__name__, (base,), namespace | (members or {}))
