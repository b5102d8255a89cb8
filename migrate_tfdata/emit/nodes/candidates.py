"""The names that a new variable could have, best first. They are made of the author's own words."""

import ast
import re
from itertools import takewhile

from migrate_tfdata.flow.facts import name_of, word_of
from migrate_tfdata.flow.graph import Op, Stream, Use, Wire
from migrate_tfdata.flow.selection import Selection

_LONGEST_PAIR = 16
_PLUMBING_WORDS = frozenset(["batch", "element", "get", "it", "iter", "iterator", "next", "op"])
_DATASET_NAME = re.compile(r"(?:make_)?(\w+?)_?(?:data|dataset|ds|set)")


def stream_stem(selection: Selection, stream: Stream) -> str:
    """`train`, for a stream that was `train_iterator`, or `train_images, train_labels`."""
    names = [word_of(target).strip("_").split("_") for target in _stream_targets(selection, stream)]
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))
    return "_".join(word for word, *_ in shared if word and word not in _PLUMBING_WORDS)


def _stream_targets(selection: Selection, stream: Stream) -> list[ast.AST]:
    if isinstance(stream.node, ast.arg):
        return [stream.node]
    match selection.facts.statement(stream.node):
        case ast.Assign(targets=[ast.Tuple(elts=targets), *_]):
            return [target for target in targets if selection.is_gone_definition(target)]
        case ast.Assign(targets=[target, *_]):
            return [target]
    return []


def for_dataset(stream: Stream, stem: str, has_siblings: bool, keeps_graph: bool) -> list[str]:
    """`has_siblings` says that its function holds other streams too."""
    contents = "batches" if stream.is_batched else "examples"
    if not stem:
        names = ["dataset", contents, "pipeline"]
    elif has_siblings:
        names = [f"{stem}_dataset", "dataset", contents, "pipeline"]
    else:
        names = ["dataset", contents, f"{stem}_dataset", "pipeline"]
    queues = [pipeline.queue for pipeline in stream.datasets.values() if pipeline.queue]
    if queues:
        is_reader = any(queue.name.startswith("read") for queue in queues)
        names.insert(0, "records" if is_reader else contents)
    if keeps_graph:
        # Such a module may import a function of this name.
        names = [name for name in names if name != "batches"]
    return [f"make_{name}" for name in names] if stream.is_built else names


def dataset_stem(name: str) -> str:
    """`train`, for `train_dataset` or `make_train_ds`."""
    found = _DATASET_NAME.fullmatch(name)
    return found[1] if found else ""


def for_iterator(own_name: str, stem: str) -> list[str]:
    name = f"{stem}_iterator" if stem and stem != "data" else "iterator"
    return [own_name, name] if "iter" in own_name else [name]


def for_function(use: Use) -> list[str]:
    """After what a function makes, or else after the function that it stands in."""
    words = result_words(use)
    if len(words) == 2 and len("".join(words)) <= _LONGEST_PAIR:
        stem = "_and_".join(words)
    elif words:
        stem = words[0]
    else:
        stem = name_of(use.scope).strip("_").removesuffix("_op")
    name = f"compute_{stem}" if stem else "compute"
    return ["parse", name] if len(words) > 1 and _parses(use) else [name]


def result_words(use: Use) -> list[str]:
    names = (result.name if isinstance(result, Wire) else word_of(result) for result in use.results)
    return [word for name in names if (word := name.strip("_"))]


def _parses(use: Use) -> bool:
    nodes = (node for step in use.steps if isinstance(step, Op) for node in ast.walk(step.node))
    called = (word_of(node.func) for node in nodes if isinstance(node, ast.Call))
    return any(name.startswith(("parse_", "decode_")) for name in called)


def element_noun(stream: Stream) -> str:
    return "batch" if stream.is_batched else "element"


def names_an_op(name: str) -> bool:
    """A name such as `next_batch` suits the op that takes an element, and not the element."""
    return not {"next", "op"}.isdisjoint(name.split("_"))
