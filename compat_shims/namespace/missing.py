"""What the shim gives for a name that TensorFlow 1.15 had and nothing provides."""

from typing import Any, NoReturn


class MissingNameError(NotImplementedError):
    """A program used such a name, and the message says what to do without it.

    It is no AttributeError or ImportError, which a program's fallbacks would swallow.
    """


class Missing:
    """Can be imported, named and stored, as on 1.15. Anything that depends on its value raises."""

    def __init__(self, name: str, advice: str) -> None:
        self._name, self._advice = name, advice

    def __repr__(self) -> str:
        return f"<{self._name}, which is not in TensorFlow 2 or in compat_shims>"

    def __getattr__(self, name: str) -> "Missing":
        # Python and its libraries probe any object for private protocols.
        if name.startswith("_"):
            raise AttributeError(f"{self._name} has no attribute {name!r}")
        return Missing(f"{self._name}.{name}", self._advice)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise MissingNameError(f"{self._name} is not in TensorFlow 2 or in compat_shims. {self._advice}")

    __call__ = __mro_entries__ = __instancecheck__ = __subclasscheck__ = __enter__ = __exit__ = _refuse
    __bool__ = __index__ = __float__ = __str__ = __format__ = __array__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse
    __iter__ = __len__ = __getitem__ = __setitem__ = __contains__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
