"""A reader and its queue of file names become a dataset of records."""

import ast
from typing import NamedTuple

from migrate_tfdata.edits.spans import Part
from migrate_tfdata.rules.queues.calls import Call


class _Opening(NamedTuple):
    """The code that makes a dataset of one file: `function(name, arguments).stages`."""

    function: str
    arguments: str = ""
    stages: str = ""


def records(read: Call, reader: Call, kind: str, needs_keys: bool, readers: str | None) -> list[Part]:
    """`readers` is the number of files that are read side by side, if that is more than one."""
    tf, files = read.draft.tf, read.operand("queue")
    if kind == "WholeFileReader":
        contents = f"{tf}.io.read_file(name)"
        mapped = f".map(lambda name: (name, {contents}))" if needs_keys else f".map({tf}.io.read_file)"
        return [*files, mapped, *([".batch(1)"] if "num_records" in read.arguments else [])]
    function, arguments, stages = _opening(read, reader, kind, needs_keys)
    if "num_records" in read.arguments:
        stages += f".batch({read.variable('num_records', 'num_records')})"
    # TensorFlow's own datasets take a dataset of file names.
    if function.startswith(f"{tf}.") and not stages and readers is None:
        return [f"{function}(", read.node("queue"), f"{arguments})"]
    opener = f"lambda name: {function}(name{arguments}){stages}" if arguments or stages else function
    return [*files, f".interleave({opener}, cycle_length={readers})" if readers else f".flat_map({opener})"]


def _opening(read: Call, reader: Call, kind: str, needs_keys: bool) -> _Opening:
    draft = read.draft
    given = {
        name: _moved(read, reader, name)
        for name in reader.arguments
        if name != "name" and reader.literal(name) is not None
    }
    if kind == "TFRecordReader":
        function = draft.helper("keyed_records") if needs_keys else f"{draft.tf}.data.TFRecordDataset"
        if "options" not in given:
            return _Opening(function)
        compression = f"{draft.tf}.io.TFRecordOptions.get_compression_type_string({given['options']})"
        return _Opening(function, arguments=f", {compression}")
    if kind == "TextLineReader":
        header = given.get("skip_header_lines")
        if needs_keys:
            return _Opening(draft.helper("keyed_lines"), arguments=f", {header}" if header else "")
        # `TextLineDataset` would drop a carriage return inside a line.
        return _Opening(draft.helper("text_lines"), stages=f".skip({header})" if header else "")
    if kind != "FixedLengthRecordReader" or given.keys() & {"encoding", "hop_bytes"}:
        raise reader.refusal("no dataset reads files as this reader does")
    if needs_keys:
        given["keyed"] = "True"
    arguments = "".join(f", {name}={code}" for name, code in given.items())
    return _Opening(draft.helper("fixed_length_records"), arguments)


def _moved(read: Call, reader: Call, parameter: str) -> str:
    """A reader's argument, as it is written where the reader is used."""
    node, frame = reader.node(parameter), reader.site.frame
    if isinstance(node, ast.Constant):
        return ast.unparse(node)
    seen = {found.variable for part in ast.walk(node) for found in frame.reaching.get(part, ())}
    may_change = read.site.repeats_within(reader.site) or any(
        found.variable in seen and reader.site.time < found.site.time < read.site.time
        for found in frame.definitions.values()
    )
    if frame is not read.site.frame or may_change or frame.effects.intersection(ast.walk(node)):
        raise reader.refusal(f"this reader's `{parameter}` is out of reach where it reads")
    return ast.unparse(ast.parse(f"({read.draft.text.render(read.draft.edits, node)}\n)"))
