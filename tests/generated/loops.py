"""The loops that take steps, and the ways in which they end."""

from iterators import Reading
from sketch import Lines, Sketch, Step, Stream, block, listed, roles_in

END_OF_DATA = "except tf.errors.OutOfRangeError"


def build_loops(sketch: Sketch, stream: Stream, reading: Reading, step: Step) -> Lines:
    epochs = sketch.between(2, 3) if sketch.chance(0.5 if reading.restart else 0.15) else 1
    peeks = sketch.is_ordered and stream.at_least > step.extra_takes and sketch.chance(0.16)
    opening = [*reading.restart, *_peek(sketch, step)] if peeks else []
    # Without a new start, the first pass goes on where the peek stopped.
    resumes = peeks and epochs == 1 and sketch.chance(0.5)
    if resumes or not reading.restart:
        # Every pass then draws on the same elements.
        stream.at_least -= peeks * (1 + step.extra_takes)
        stream.at_least = stream.at_least // epochs if stream.is_endless or epochs == 1 else 0
    restart = [] if resumes else reading.restart
    lines = [*restart, *sketch.pass_start, *_one_pass(sketch, stream, step), *sketch.pass_end]
    if reading.switch_to_validation and sketch.chance(0.8):
        validation = step.validation or step
        takes = [line.replace("$train_handle", "$validation_handle") for line in validation.takes]
        lines += [*reading.switch_to_validation, *_summarised(sketch, _drain(sketch, takes, validation.use))]
    if epochs > 1:
        lines = block(f"for epoch in range({epochs})", ['print("epoch", epoch)', *lines])
    lines = opening + lines
    return ["$count = 0"] * ("count" in roles_in(lines)) + lines


def _peek(sketch: Sketch, step: Step) -> Lines:
    """Take one step before the loops, perhaps in a helper whose own loop ends early."""
    lines = [*step.takes, f'print("first", {step.shown})']
    if sketch.chance(0.5):
        return lines
    arguments = listed([role for role in roles_in(lines) if role in (*sketch.known_before_loops, "count")])
    body = sketch.one_of(lines, block("for attempt in range(1)", lines), _drain(sketch, lines, ["return"]))
    sketch.loop_definitions.append(block(f"def show_first({arguments})", body))
    return [f"show_first({arguments})"]


def _summarised(sketch: Sketch, loop: Lines) -> Lines:
    return loop if sketch.is_ordered else ["$seen = []", *loop, "print(sorted($seen))"]


def _handler(sketch: Sketch) -> str:
    return sketch.one_of(*[END_OF_DATA] * 12, f"{END_OF_DATA} as error", "except", "except Exception")


def _drain(sketch: Sketch, takes: Lines, use: Lines) -> Lines:
    farewell = ['print("end of data")'] * sketch.chance(0.3)
    kind = sketch.weighted(outside=4, inside=3, around_fetch=3, flag=1, suppress=0.5)
    if kind == "outside":
        loop = block("while True", takes + use)
        return [*block("try", loop), *block(_handler(sketch), farewell or ["pass"])]
    if kind == "flag":
        body = [*block("try", takes + use), *block(END_OF_DATA, [*farewell, "done = True"])]
        return ["done = False", *block("while not done", body)]
    if kind == "suppress":
        sketch.imports.add("contextlib")
        return block("with contextlib.suppress(tf.errors.OutOfRangeError)", block("while True", takes + use))
    return block("while True", _guarded(sketch, takes, use, farewell, is_wide=kind == "inside"))


def _guarded(sketch: Sketch, takes: Lines, use: Lines, farewell: Lines, *, is_wide: bool) -> Lines:
    handler = block(_handler(sketch), [*farewell, "break"])
    closing = block("finally", ['print("tick")']) if sketch.is_ordered and sketch.chance(0.1) else []
    if is_wide:
        return [*block("try", takes + use), *handler, *closing]
    if use and sketch.chance(0.25):
        return [*block("try", takes), *handler, *block("else", use), *closing]
    return [*block("try", takes), *handler, *closing, *use]


def _one_pass(sketch: Sketch, stream: Stream, step: Step) -> Lines:
    if not sketch.is_ordered:
        return _summarised(sketch, _drain(sketch, step.takes, step.use))
    is_counting = sketch.chance(0.35) or "count" in roles_in(step.takes)
    use = [*step.use, *sketch.each_step, *["$count += 1"] * is_counting]
    safe_steps = min(stream.at_least // (1 + step.extra_takes), sketch.between(2, 5))
    is_finite, is_simple = not stream.is_endless, len(step.takes) == 1
    kind = sketch.weighted(
        drain=12 * is_finite,
        counted=4 * bool(safe_steps),
        counted_guarded=3,
        counted_in_try=1.5,
        with_break=2 * stream.is_endless,
        straight=bool(safe_steps),
        comprehension=bool(safe_steps) and is_simple,
        generator=1.5 * (is_finite and is_simple),
        should_stop=20 * (sketch.is_monitored and is_finite),
    )
    steps = f"for $step in range({sketch.between(3, 8)})"
    after = ['print("count", $count)'] * is_counting
    if safe_steps and sketch.chance(0.25):
        after.append(f'print("last", {step.shown})')
    if kind == "drain":
        if sketch.chance(0.08):
            use = ["$count += 1", *block("if $count % 3 == 0", ["continue"]), *use]
        loop = _drain(sketch, step.takes, use)
    elif kind == "counted":
        loop = block(f"for $step in range({safe_steps})", step.takes + use)
    elif kind == "counted_guarded":
        loop = block(steps, _guarded(sketch, step.takes, use, [], is_wide=sketch.chance(0.5)))
        loop += block("else", ['print("data left over")']) * sketch.chance(0.3)
    elif kind == "counted_in_try":
        loop = [*block("try", block(steps, step.takes + use)), *block(END_OF_DATA, ['print("ran out")'])]
        loop += block("finally", ['print("finished")']) * sketch.chance(0.3)
    elif kind == "with_break":
        stop = ["$count += 1"] * (not is_counting) + block(f"if $count >= {sketch.between(3, 6)}", ["break"])
        loop = block("while True", step.takes + use + stop)
    elif kind == "straight":
        loop = (step.takes + use) * min(safe_steps, 2)
    elif kind == "comprehension":
        loop = [f"results = [{step.expression} for _ in range({safe_steps})]"]
        loop += block(f"for {step.target} in results", use)
    elif kind == "generator":
        arguments = listed(roles_in([step.expression]))
        sketch.loop_definitions.append(
            block(f"def batches({arguments})", _drain(sketch, [f"yield {step.expression}"], []))
        )
        loop = block(f"for {step.target} in batches({arguments})", use)
    else:
        loop = block("while not $sess.should_stop()", step.takes + use)
    if kind.startswith("counted") and sketch.chance(0.4):
        after.append('print("stopped at", $step)')
    return loop + after
