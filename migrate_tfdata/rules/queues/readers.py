"""A reader and its queue of file names become a dataset of records."""

import ast

from migrate_tfdata.edits.spans import Part
from migrate_tfdata.rules.queues.calls import Call


def records(read: Call, reader: Call, kind: str, needs_keys: bool, readers: str | None) -> list[Part]:
    """`readers` is the number of files that are read side by side, if that is more than one."""
    tf, files = read.draft.tf, read.operand("queue")
    if kind == "WholeFileReader":
        contents = f"{tf}.io.read_file(name)"
        mapped = f".map(lambda name: (name, {contents}))" if needs_keys else f".map({tf}.io.read_file)"
        return [*files, mapped, *([".batch(1)"] if "num_records" in read.arguments else [])]
    function, options, suffix = _opening(read, reader, kind, needs_keys)
    if "num_records" in read.arguments:
        suffix += f".batch({read.variable('num_records', 'num_records')})"
    if function.startswith(f"{tf}.") and not suffix and readers is None:
        return [f"{function}(", read.node("queue"), f"{options})"]
    opener = f"lambda name: {function}(name{options}){suffix}" if options or suffix else function
    return [*files, f".interleave({opener}, cycle_length={readers})" if readers else f".flat_map({opener})"]


def _opening(read: Call, reader: Call, kind: str, needs_keys: bool) -> tuple[str, str, str]:
    """The function that opens one file, its further arguments, and the stages after it."""
    draft = read.draft
    given = {
        name: _moved(read, reader, name)
        for name in reader.arguments
        if name != "name" and reader.literal(name) is not None
    }
    if kind == "TFRecordReader":
        compression = f"{draft.tf}.io.TFRecordOptions.get_compression_type_string({given.get('options')})"
        function = draft.helper("keyed_records") if needs_keys else f"{draft.tf}.data.TFRecordDataset"
        return function, f", {compression}" * ("options" in given), ""
    if kind == "TextLineReader":
        header = given.get("skip_header_lines")
        if needs_keys:
            return draft.helper("keyed_lines"), f", {header}" * bool(header), ""
        # `TextLineDataset` would drop a carriage return inside a line.
        return draft.helper("text_lines"), "", f".skip({header})" * bool(header)
    if kind != "FixedLengthRecordReader" or given.keys() & {"encoding", "hop_bytes"}:
        raise reader.refusal("no dataset reads files as this reader does")
    options = "".join(f", {name}={code}" for name, code in given.items()) + ", keyed=True" * needs_keys
    return draft.helper("fixed_length_records"), options, ""


def _moved(read: Call, reader: Call, parameter: str) -> str:
    """A reader's argument, as it is written where the reader is used."""
    node, frame = reader.node(parameter), reader.site.frame
    if isinstance(node, ast.Constant):
        return ast.unparse(node)
    seen = {found.variable for part in ast.walk(node) for found in frame.reaching.get(part, ())}
    is_fixed = not any(
        found.variable in seen and reader.site.time < found.site.time < read.site.time
        for found in frame.definitions.values()
    ) and not read.site.repeats_within(reader.site)
    if frame is not read.site.frame or not is_fixed or frame.effects.intersection(ast.walk(node)):
        raise reader.refusal(f"this reader's `{parameter}` is out of reach where it reads")
    return ast.unparse(ast.parse(f"({read.draft.text.render(read.draft.edits, node)}\n)"))
