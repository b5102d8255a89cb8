"""Text and categories as ids. To do without them, use Keras's `TextVectorization` and `StringLookup`.

The attributes keep their names, since programs read them and 1.15's saved vocabularies hold them.
"""

import io
import math
import pickle
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims.namespace.lookup import find

_ACRONYM, _PART_OF_CAMEL_CASE, _WORD = r"[A-Z]{2,}(?![a-z])", r"[A-Z][a-z]+(?=[A-Z])", r"['\w\-]+"
TOKENIZER_RE = re.compile(f"{_ACRONYM}|{_PART_OF_CAMEL_CASE}|{_WORD}")


def tokenizer(iterator: Iterable[str]) -> Iterator[list[str]]:
    return (TOKENIZER_RE.findall(document) for document in iterator)


class CategoricalVocabulary:
    """Numbers categories from 1 as they come. Id 0 is for the unknown ones, once it is frozen."""

    def __init__(self, unknown_token: Any = "<UNK>", support_reverse: bool = True) -> None:
        self._unknown_token, self._support_reverse = unknown_token, support_reverse
        self._freq: dict[Any, int] = defaultdict(int)
        self._freeze = False
        self._number([])

    def __len__(self) -> int:
        return len(self._mapping)

    def _number(self, categories: list[Any]) -> None:
        self._reverse_mapping = [self._unknown_token, *categories]
        self._mapping = {category: index for index, category in enumerate(self._reverse_mapping)}

    def freeze(self, freeze: bool = True) -> None:
        self._freeze = freeze

    def get(self, category: Any) -> int:
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self._mapping)
            if self._support_reverse:
                self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        if self.get(category):
            self._freq[category] += count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keep the categories whose counts lie strictly between the bounds, with the commonest first."""
        ceiling = max_frequency if max_frequency > 0 else math.inf
        kept = [category for category, count in self._freq.items() if min_frequency < count < ceiling]
        kept.sort(key=lambda category: (-self._freq[category], isinstance(category, str), category))
        self._freq = defaultdict(int, {category: self._freq[category] for category in kept})
        self._number(kept)

    def reverse(self, class_id: int) -> Any:
        if not self._support_reverse:
            raise ValueError("This vocabulary was made with support_reverse=False.")
        return self._reverse_mapping[class_id]


class VocabularyProcessor:
    """Turns documents into rows of word ids, cut or padded to one length."""

    def __init__(
        self,
        max_document_length: int,
        min_frequency: int = 0,
        vocabulary: Any = None,
        tokenizer_fn: Callable[[Any], Iterable[Iterable[str]]] | None = None,
    ) -> None:
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[str], unused_y: Any = None) -> "VocabularyProcessor":
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        _settle(self.vocabulary_, self.min_frequency)
        return self

    def fit_transform(self, raw_documents: Iterable[str], unused_y: Any = None) -> Iterator[Any]:
        self.fit(raw_documents)
        return self.transform(raw_documents)

    def transform(self, raw_documents: Iterable[str]) -> Iterator[Any]:
        for words in self._tokenizer(raw_documents):
            ids = np.zeros(self.max_document_length, np.int64)
            for index, word in zip(range(len(ids)), words, strict=False):
                ids[index] = self.vocabulary_.get(word)
            yield ids

    def reverse(self, documents: Iterable[Iterable[int]]) -> Iterator[str]:
        return (" ".join(map(self.vocabulary_.reverse, ids)) for ids in documents)

    def save(self, filename: str) -> None:
        with tf.io.gfile.GFile(filename, "wb") as file:
            file.write(pickle.dumps(self))

    @classmethod
    def restore(cls, filename: str) -> Any:
        with tf.io.gfile.GFile(filename, "rb") as file:
            return _Unpickler(io.BytesIO(file.read())).load()


class _Unpickler(pickle.Unpickler):
    """Reads what 1.15 saved too, which names its own classes."""

    def find_class(self, module: str, name: str) -> Any:
        package, _, path = module.partition(".")
        if package in ("tensorflow", "tensorflow_core") and path.startswith("contrib.learn."):
            return find(f"{path}.{name}")
        return super().find_class(module, name)


class ByteProcessor:
    """Turns documents into rows of their UTF-8 bytes, cut or padded to one length."""

    def __init__(self, max_document_length: int) -> None:
        self.max_document_length = max_document_length

    def fit(self, x: Any) -> None:
        """There is nothing to learn."""

    def fit_transform(self, x: Iterable[str | bytes]) -> Iterator[Any]:
        return self.transform(x)

    def transform(self, x: Iterable[str | bytes]) -> Iterator[Any]:
        for document in x:
            content = tf.compat.as_bytes(document)[: self.max_document_length]
            yield np.array(bytearray(content.ljust(self.max_document_length, b"\0")), np.uint8)

    def reverse(self, x: Iterable[Any]) -> Iterator[str]:
        for row in x:
            try:
                yield row.astype(np.uint8).tobytes().rstrip(b"\0").decode()
            except UnicodeDecodeError:
                yield ""


class CategoricalProcessor:
    """Turns each column of a table into ids. NaN is unknown."""

    def __init__(self, min_frequency: int = 0, share: bool = False, vocabularies: Any = None) -> None:
        self.min_frequency, self.share, self.vocabularies_ = min_frequency, share, vocabularies

    def freeze(self, freeze: bool = True) -> None:
        for vocabulary in self.vocabularies_:
            vocabulary.freeze(freeze)

    def fit(self, x: Any, unused_y: Any = None) -> "CategoricalProcessor":
        for row in _table_rows(x):
            if self.vocabularies_ is None:
                shared = CategoricalVocabulary()
                self.vocabularies_ = [shared if self.share else CategoricalVocabulary() for _ in row]
            for column, value in enumerate(row):
                if not _is_nan(value):
                    self.vocabularies_[column].add(value)
        for vocabulary in self.vocabularies_:
            _settle(vocabulary, self.min_frequency)
        return self

    def fit_transform(self, x: Any, unused_y: Any = None) -> Iterator[Any]:
        return self.fit(x).transform(x)

    def transform(self, x: Any) -> Iterator[Any]:
        self.freeze()
        for row in _table_rows(x):
            ids = [self.vocabularies_[column].get(value) for column, value in enumerate(row)]
            yield np.array(ids, np.int64)


def _settle(vocabulary: Any, min_frequency: int) -> None:
    if min_frequency > 0:
        vocabulary.trim(min_frequency)
    vocabulary.freeze()


def _table_rows(table: Any) -> Any:
    return table.to_numpy() if hasattr(table, "to_numpy") else table


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)
