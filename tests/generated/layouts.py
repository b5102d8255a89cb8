"""Sessions, and the spreading of a program over functions and classes."""

from collections.abc import Callable

from modules import split_into_files
from sketch import ROLE, Lines, Sketch, block, listed, roles_in

SPELLINGS = {
    "dataset": {"dataset": 6, "ds": 3, "data": 1},
    "iterator": {"iterator": 6, "it": 2, "iter": 2},
    "element": {"next_element": 4, "batch": 3, "next": 2, "data": 1},
    "sess": {"sess": 5, "session": 1},
    "features": {"features": 3, "x": 2, "images": 2},
    "labels": {"labels": 2, "y": 1},
    "value": {"value": 4, "out": 2, "values": 2},
    "step": {"step": 5, "i": 4, "iter": 1},
}


def lay_out(sketch: Sketch, loops: Lines) -> dict[str, str]:
    """Return the text of each file. The program starts at main.py."""
    is_owned = sketch.session_form == "owned"
    if not is_owned and sketch.chance(0.2):
        arguments = listed([role for role in roles_in(loops) if role in sketch.known_before_loops])
        sketch.loop_definitions.append(block(f"def consume({arguments})", loops))
        loops = [f"consume({arguments})"]
    build, run = _with_session(sketch, [*sketch.session_start, *loops, *sketch.session_end])
    shared = [role for role in roles_in(build) if role in roles_in(run)]
    layout = sketch.weighted(flat=6, function=4, builder=3, instance=2, holder=1.5, module_globals=0.5)
    library, main = _LAYOUTS["owner" if is_owned else layout](sketch, build, run, shared)
    global_roles = shared if layout == "module_globals" and not is_owned else []
    files = split_into_files(sketch, library, [*sketch.loop_definitions, *main], global_roles)
    spellings = _spellings(sketch)
    return {name: ROLE.sub(lambda use: spellings.get(use[1], use[1]), text) for name, text in files.items()}


def _with_session(sketch: Sketch, body: Lines) -> tuple[Lines, Lines]:
    """Return the code that builds the graph and the code that runs it."""
    build, form = "\n".join([*sketch.setup, "", *sketch.graph]).strip().splitlines(), sketch.session_form
    config = "config=tf.ConfigProto(allow_soft_placement=True)" * sketch.chance(0.1)
    if form == "with":
        run = block(f"with tf.Session({config}) as $sess", body)
    elif form == "owned":
        build, run = [*build, f"$sess = tf.Session({config})"], [*body, "$sess.close()"]
    elif form == "own_graph":
        build = ["$graph = tf.Graph()", *block("with $graph.as_default()", build)]
        run = block("with tf.Session(graph=$graph) as $sess", body)
    elif form == "monitored":
        opener = sketch.one_of("MonitoredTrainingSession", "MonitoredSession", "SingularMonitoredSession")
        run = [*block(f"with tf.train.{opener}() as $sess", body), 'print("closed")']
    elif form == "several":
        once = block(f"with tf.Session({config}) as $sess", body)
        run = sketch.one_of(once + once, block("for attempt in range(2)", once))
    else:
        opening = [f"$sess = tf.{'InteractiveSession' if form == 'interactive' else 'Session'}({config})"]
        if sketch.chance(0.5):
            build, opening = build + opening, []
        if form == "as_default":
            body = block("with $sess.as_default()", body)
        closed = [*block("try", body), *block("finally", ["$sess.close()"])]
        run = opening + sketch.one_of(body, [*body, "$sess.close()"], closed)
    return build, sketch.after_building + run


def _moved(lines: Lines, roles: list[str], home: str) -> Lines:
    return [ROLE.sub(lambda use: home.format(use[0]) if use[1] in roles else use[0], line) for line in lines]


def _as_main(sketch: Sketch, body: Lines) -> list[Lines]:
    kind = sketch.weighted(guarded=5, called=1, app=1)
    function = block("def main(_)" if kind == "app" else "def main()", body)
    call = ["tf.app.run(main)" if kind == "app" else "main()"]
    return [function, call if kind == "called" else block('if __name__ == "__main__"', call)]


Parts = tuple[list[Lines], list[Lines]]
"""What may go in a module of its own, and what stays in the script."""


def _flat(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    return [], [[*build, "", *run]]


def _function(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    return [], _as_main(sketch, [*build, "", *run])


def _builder(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    if sketch.chance(0.6):
        result, run = listed(shared), [f"{listed(shared)} = build()", *run]
    else:
        result = "{" + ", ".join(f'"${role}": ${role}' for role in shared) + "}"
        run = ["ops = build()", *_moved(run, shared, 'ops["{}"]')]
    return [block("def build()", [*build, f"return {result}"])], _as_main(sketch, run)


def _constructor(sketch: Sketch, build: Lines, shared: list[str]) -> Lines:
    """`__init__`, and perhaps a method for each paragraph, with attributes for what they share."""
    paragraphs = [text.splitlines() for text in "\n".join(build).split("\n\n")]
    if any(lines[0].startswith(" ") for lines in paragraphs) or sketch.chance(0.35):
        return block("def __init__(self)", _moved(build, shared, "self.{}"))
    crossing = [role for role in roles_in(build) if sum(role in roles_in(lines) for lines in paragraphs) > 1]
    methods = block("def __init__(self)", [f"self._build_{number}()" for number in range(len(paragraphs))])
    for number, lines in enumerate(paragraphs):
        methods += ["", *block(f"def _build_{number}(self)", _moved(lines, shared + crossing, "self.{}"))]
    return methods


def _instance(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    constructor = _constructor(sketch, build, shared)
    method = block("def run(self)", _moved(run, shared, "self.{}"))
    return [], [block("class Trainer(object)", [*constructor, "", *method]), ["Trainer().run()"]]


def _holder(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    holder = block("class Model", _constructor(sketch, build, shared))
    return [holder], _as_main(sketch, ["model = Model()", *_moved(run, shared, "model.{}")])


def _owner(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    """A class that keeps the session, and has a method for each run."""
    members = _constructor(sketch, build, shared)
    calls = [call for call in dict.fromkeys(sketch.runs) if any(call in line for line in run)]
    for number, call in enumerate(calls):
        arguments = [f"${role}" for role in roles_in([call]) if role not in shared]
        header = f"def run_{number}({', '.join(['self', *arguments])})"
        members += ["", *block(header, _moved([f"return {call}"], shared, "self.{}"))]
        run = [line.replace(call, f"model.run_{number}({', '.join(arguments)})") for line in run]
    script = ["model = Model()", *_moved(run, shared, "model.{}")]
    return [block("class Model(object)", members)], _as_main(sketch, script)


def _module_globals(sketch: Sketch, build: Lines, run: Lines, shared: list[str]) -> Parts:
    return [build], [run]


_LAYOUTS: dict[str, Callable[[Sketch, Lines, Lines, list[str]], Parts]] = {
    "flat": _flat,
    "function": _function,
    "builder": _builder,
    "instance": _instance,
    "holder": _holder,
    "owner": _owner,
    "module_globals": _module_globals,
}


def _spellings(sketch: Sketch) -> dict[str, str]:
    spellings = {role: sketch.weighted(**weights) for role, weights in SPELLINGS.items()}
    if spellings["step"] == spellings["iterator"]:
        spellings["step"] = "step"
    if sketch.chance(0.05):
        spellings["element"] = spellings["dataset"]
    return spellings
