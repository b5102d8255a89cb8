"""The names that a new variable could have, best first. They are made of the author's own words."""

import ast
import re
from itertools import takewhile

from migrate_tfdata.flow.facts import name_of, word_of
from migrate_tfdata.flow.graph import Op, Stream, Use, Wire
from migrate_tfdata.flow.selection import Selection

_LONGEST_PAIR = 16
_PLUMBING_WORDS = frozenset(["batch", "element", "get", "it", "iter", "iterator", "next", "op"])
_VAGUE_NAMES = frozenset(["batch", "data", "dataset", "ds", "element", "next", "next_batch", "next_element"])
_DATASET_NAME = re.compile(r"(\w+?)(?:_?data|_?dataset|_ds|_set)")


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
    names = ["dataset", contents]
    if stem:
        names.insert(0 if has_siblings else 2, f"{stem}_dataset")
    names += ["batched", "pipeline"] if stream.is_batched else ["pipeline"]
    queues = [pipeline.queue for pipeline in stream.datasets.values() if pipeline.queue]
    if any(queue.name.startswith("read") for queue in queues):
        names.insert(0, "records")
    elif queues or (stream.is_queue and has_siblings and not stem):
        names.insert(0, contents)
    if keeps_graph:
        # Such a module may import a function of this name.
        names = [name for name in names if name != "batches"]
    if stream.is_built:
        return [f"{verb}_{name}" for name in names for verb in ("make", "build")]
    return names


def dataset_stem(name: str) -> str:
    """`train`, for `train_dataset` or `make_train_ds`."""
    found = _DATASET_NAME.fullmatch(_without_verb(name))
    return found[1] if found else ""


def _without_verb(name: str) -> str:
    return name.removeprefix("make_").removeprefix("build_")


def for_iterator(own_name: str, stem: str, dataset: str) -> list[str]:
    names = [own_name] if "iter" in own_name else []
    names.append(f"{stem}_iterator" if stem else "iterator")
    if dataset:
        names.append(f"{_without_verb(dataset)}_iterator")
    return names


def for_renamed_wire(name: str, noun: str) -> list[str]:
    """For a value whose own name is taken. `noun` says what it is, and serves where that name said little."""
    if noun == "dataset":
        return [f"fed_{name}"]
    if not name or name in _VAGUE_NAMES:
        return [noun, "element", "item"]
    return [f"{name}_tensor"]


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
