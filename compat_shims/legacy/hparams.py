"""`tf.contrib.training.HParams`, without its protocol buffer form. In new code, use a dataclass."""

import json
import numbers
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_NAME = re.compile(r"([A-Za-z][\w.]*)(?:\[\s*(\d+)\s*\])?\s*=\s*")
_LIST = re.compile(r"\[([^\]]*)\](?:,\s*|$)")
_SCALAR = re.compile(r"([^,\[]*)(?:,\s*|$)")
_BOOLEANS = {"true": True, "True": True, "false": False, "False": False}


class _Kind(NamedTuple):
    item_type: type
    is_list: bool


class HParams:
    """Named values that keep the type that they were first given."""

    def __init__(self, hparam_def: None = None, model_structure: Any = None, **values: Any) -> None:
        if hparam_def:
            raise ValueError("HParams cannot be read from a protocol buffer. Use parse_json.")
        self._hparam_types: dict[str, _Kind] = {}
        self._model_structure = model_structure
        for name, value in values.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        if getattr(self, name, None) is not None:
            raise ValueError(f"The hyperparameter name {name!r} is taken.")
        is_list = isinstance(value, (list, tuple))
        if is_list and not value:
            raise ValueError(f"The list for {name!r} is empty, so its type is unknown.")
        self._hparam_types[name] = _Kind(type(value[0] if is_list else value), is_list)
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        setattr(self, name, self._checked(name, value))

    def del_hparam(self, name: str) -> None:
        if self._hparam_types.pop(name, None):
            delattr(self, name)

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self:
            return default
        if default is not None:
            self._checked(key, default)
        return getattr(self, key)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._hparam_types}

    def override_from_dict(self, values_dict: Mapping[str, Any]) -> "HParams":
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    def set_from_map(self, values_map: Mapping[str, Any]) -> "HParams":
        return self.override_from_dict(values_map)

    def parse(self, values: str) -> "HParams":
        """Override values from text such as `rate=0.1,units=[64,32]`."""
        types = {name: item_type for name, (item_type, _) in self._hparam_types.items()}
        return self.override_from_dict(parse_values(values, types))

    def parse_json(self, values_json: str) -> "HParams":
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: Any = None, separators: Any = None, sort_keys: bool = False) -> str:
        return json.dumps(self.values(), indent=indent, separators=separators, sort_keys=sort_keys)

    def get_model_structure(self) -> Any:
        return self._model_structure

    def set_model_structure(self, model_structure: Any) -> None:
        self._model_structure = model_structure

    def __contains__(self, key: object) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.values().items())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(self.values().items())})"

    def _checked(self, name: str, value: Any) -> Any:
        item_type, is_list = self._hparam_types[name]
        if isinstance(value, list) != is_list:
            raise ValueError(f"{name!r} takes {'a list' if is_list else 'one value'}, not {value!r}.")
        return [_cast(name, item_type, item) for item in value] if is_list else _cast(name, item_type, value)


def parse_values(values: str, type_map: Mapping[str, type], ignore_unknown: bool = False) -> dict[str, Any]:
    """Read text such as `rate=0.1,units=[64,32],sizes[2]=8`. The last form gives a dict by index."""
    parsed: dict[Any, Any] = {}
    for name, index, text in _assignments(values):
        if name not in type_map:
            if ignore_unknown:
                continue
            raise ValueError(f"There is no hyperparameter {name!r}.")
        if isinstance(text, str):
            value = _from_text(name, type_map[name], text)
        elif index is None:
            value = [_from_text(name, type_map[name], item) for item in text]
        else:
            raise ValueError(f"{name}[{index}] takes one value, not a list.")
        holder, key = (parsed, name) if index is None else (parsed.setdefault(name, {}), int(index))
        if not isinstance(holder, dict) or key in holder:
            raise ValueError(f"{name!r} is assigned twice in {values!r}.")
        holder[key] = value
    return parsed


def _assignments(text: str) -> Iterator[tuple[str, str | None, str | list[str]]]:
    position = 0
    while position < len(text):
        name = _NAME.match(text, position)
        value = name and (_LIST.match(text, name.end()) or _SCALAR.match(text, name.end()))
        if not name or not value:
            raise ValueError(f"Expected name=value or name=[values] at {text[position:]!r}.")
        yield name[1], name[2], re.findall(r"[^ ,]+", value[1]) if value.re is _LIST else value[1]
        position = value.end()


def _from_text(name: str, item_type: type, text: str) -> Any:
    try:
        if item_type is bool:
            return _BOOLEANS[text] if text in _BOOLEANS else bool(int(text))
        return item_type(text)
    except ValueError:
        raise ValueError(f"{name!r} takes {item_type.__name__} values, not {text!r}.") from None


def _cast(name: str, item_type: type, value: Any) -> Any:
    """Convert `value` unless that would change its meaning, as from 1.5 to 1 or from 1 to True."""
    if type(value) is item_type or item_type is type(None):
        return value
    families: list[Any] = [(str, bytes), bool, numbers.Integral, numbers.Number]
    leaves_family = any(
        issubclass(item_type, family) and not isinstance(value, family) for family in families
    )
    if leaves_family or isinstance(value, bool):
        raise ValueError(f"{name!r} takes {item_type.__name__} values, not {value!r}.")
    return item_type(value)
