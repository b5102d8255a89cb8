"""A check from end to end: find both programs, run the old one, run the new one in the same way, compare."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from migrate_tfdata.files.errors import PathError, reason
from migrate_tfdata.verify import archive, doubts
from migrate_tfdata.verify.archive import OldSide
from migrate_tfdata.verify.compare.models import ModelComparison
from migrate_tfdata.verify.compare.walk import Comparison
from migrate_tfdata.verify.confinement import methods
from migrate_tfdata.verify.confinement.methods import Method
from migrate_tfdata.verify.confinement.workspace import temporary_folder
from migrate_tfdata.verify.errors import CannotCheckError, WriteDeniedError
from migrate_tfdata.verify.outcome import Baseline, Difference, Outcome, Verdict
from migrate_tfdata.verify.recording import Pinning, Recording
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.sides import programs
from migrate_tfdata.verify.sides.dialects import find_dialects
from migrate_tfdata.verify.sides.runs import Runner, Side
from migrate_tfdata.verify.sides.workers import worker_for

_LACKS_A_NAME = re.compile(r"(Attribute|Import|MissingName)Error: ")
# What a run shows only as long as its randomness is not left alone or skipped.
_FIRST_RUN_NOTES = ("graph seed selects", "seeded shuffle", "pinned", "pinned shuffle")
_NUDGE = 1e-5
_UNPROTECTED = (
    "files outside the project that are reached by a path from the environment, or by one that the program "
    "computes; this system has no overlays, Landlock or sandbox-exec, so the programs ran in a copy"
)


def check(request: Request) -> Outcome:
    for method in methods.available():
        with temporary_folder() as temporary:
            run = _Check(request, method, temporary)
            try:
                run.check()
            except WriteDeniedError as error:
                denied = replace(run.outcome, problem=str(error))
                continue
            except (CannotCheckError, PathError) as error:
                return replace(run.outcome, problem=str(error))
            except OSError as error:
                return replace(run.outcome, problem=f"{error.filename or 'a file'}: {reason(error)}")
            return run.outcome
    return denied


class _Check:
    """`outcome` is "not checked" until the end, and gathers what is known on the way."""

    def __init__(self, request: Request, method: Method, temporary: Path) -> None:
        self.request, self.method, self.temporary = request, method, temporary
        self.folder = Path(os.path.realpath(request.cwd or "."))
        self.outcome = Outcome(Verdict.NOT_CHECKED, request.old or "", request.new, Baseline("none"))

    def check(self) -> None:
        request, samples = self.request, self.temporary / "samples"
        samples.mkdir()
        new_program = programs.find_program(request.new, self.folder)
        if request.record:
            archive.require_replaceable(self.folder / request.record)
        if request.logs:
            (self.folder / request.logs).mkdir(parents=True, exist_ok=True)
        if request.against and os.path.isfile(self.folder / request.against):  # noqa: PTH113
            if request.tf1_python or request.record or request.samples:
                raise CannotCheckError("a recording cannot be used with --tf1-python, --record or --samples")
            projects = [new_program.root, self.folder]
            old_side, old = None, archive.load(self.folder / request.against, self.temporary, projects)
            runner = self._runner([new_program.root], request.args or old.arguments, old.limit, old.samples)
        else:
            old_side = self._old_side(new_program)
            roots = [new_program.root, old_side.program.root]
            runner = self._runner(roots, request.args, request.limit, samples if request.samples else None)
            old = self._run_old(runner, old_side)
        self.outcome = replace(self.outcome, old=old.label, baseline=old.baseline)
        _require_data("old", old.recording)
        if request.record:
            archive.save(old, self.folder / request.record)
        new_side = Side("new", new_program, worker_for(sys.executable, self.method), partner=old.recording)
        self._judge(runner, old, old_side, new_side)

    def _runner(
        self, roots: list[Path], arguments: Sequence[str], limit: int, samples: Path | None
    ) -> Runner:
        logs = self.folder / self.request.logs if self.request.logs else None
        if self.method is Method.COPY:
            self.outcome = replace(self.outcome, unprotected=_UNPROTECTED)
        return Runner(
            self.method,
            self.temporary,
            self.folder,
            roots,
            arguments,
            limit,
            self.request.timeout,
            samples,
            logs,
        )

    def _old_side(self, new: programs.Program) -> Side:
        request = self.request
        program = programs.find_program(request.old, self.folder) if request.old else new
        if request.against:
            program = programs.from_revision(program, request.against)
        elif not request.old:
            program = programs.from_kept_originals(program, self.folder)
        self.outcome = replace(self.outcome, old=program.label)
        # TensorFlow loads while the project is read.
        worker = worker_for(sys.executable, self.method)
        if not request.tf1_python:
            return Side("old", program, worker, find_dialects(program))
        worker = worker_for(request.tf1_python, self.method)
        if not worker.tensorflow_version.startswith("1.15."):
            raise CannotCheckError(
                f"{request.tf1_python} has TensorFlow {worker.tensorflow_version}, not 1.15"
            )
        return Side("old", program, worker)

    def _run_old(self, runner: Runner, side: Side) -> OldSide:
        recording = runner.run(side, Pinning(follows_model=not self.request.partial))
        # Only a run shows what kind of randomness the program has.
        queues = recording.noted("queue shuffle")
        seeds = tuple(sorted({note["seed"] for note in queues} - {None}))
        pinning = Pinning(
            bool(recording.noted("graph seed selects")), bool(queues), seeds, not self.request.partial
        )
        if pinning.keep_graph_seed or (queues and recording.noted("pinned shuffle")):
            first = [note for note in recording.notes if note["name"] in _FIRST_RUN_NOTES]
            recording = runner.run(side, pinning)
            recording = replace(recording, notes=[*first, *recording.notes])
        is_real = side.dialects is None
        if is_real and recording.stop == "error" and (tf2 := find_dialects(side.program).tf2):
            hint = f"{tf2[0].name} is TF2 code, which 1.15 may not run; try without --tf1-python"
            recording = replace(recording, error=f"{recording.error} ({hint})")
        elif side.dialects and not side.dialects.tf2 and _LACKS_A_NAME.search(recording.error):
            recording = replace(recording, error=f"{recording.error} (--tf1-python may run it)")
        if runner.samples and not recording.noted("samples"):
            failure = f" (the old side failed: {recording.error})" * bool(recording.error)
            raise CannotCheckError(f"--samples found no parse spec before the first record was read{failure}")
        baseline = doubts.baseline(side.worker.tensorflow_version, is_real)
        arguments = tuple(runner.arguments)
        return OldSide(
            side.program.label, baseline, is_real, arguments, runner.limit, pinning, runner.samples, recording
        )

    def _run_new(self, runner: Runner, old: OldSide, side: Side) -> tuple[Recording, Comparison]:
        """After a difference, the new side runs again without an order that the old side had left open."""
        pinning = old.pinning
        new = runner.run(side, pinning)
        comparison = self._compare(old, new)
        if _differences(comparison) and (seeds := _added_seeds(old, new)):
            pinning = replace(pinning, ignored_seeds=(*pinning.ignored_seeds, *seeds))
            new = runner.run(side, pinning)
            comparison = self._compare(old, new)
        for change in _other_orders(old, new):
            if not _differences(comparison):
                break
            other = runner.run(change(side), pinning)
            if _progress(again := self._compare(old, other)) >= _progress(comparison):
                side, new, comparison = change(side), other, again
        if comparison.model and comparison.model.may_be_rounding and new.stop != "error":
            nudged = runner.run(replace(side, nudge=_NUDGE), pinning, keep_logs=False)
            comparison = self._compare(old, new, nudged)
        return new, comparison

    def _judge(self, runner: Runner, old: OldSide, old_side: Side | None, new_side: Side) -> None:
        new, comparison = self._run_new(runner, old, new_side)
        self.outcome = replace(
            self.outcome,
            elements=comparison.elements,
            values=comparison.count,
            not_reached=tuple(doubts.not_reached(old, new, comparison)),
        )
        _require_data("new", new)
        if differences := _differences(comparison):
            doubts.require_sure_difference(old, comparison, differences[0])
            if old_side:
                self._require_repeatable(runner.run(old_side, old.pinning, keep_logs=False), old, comparison)
        if not (differences := _differences(comparison)):
            doubts.require_full_view(old, new, comparison)
            if comparison.prints_other_numbers and old_side:
                again = runner.run(old_side, old.pinning, keep_logs=False)
                doubts.require_unsteady_output(old.recording, again)
            self.outcome = replace(self.outcome, verdict=Verdict.EQUIVALENT)
            return
        if old.pinning.keep_graph_seed:
            cause = f"{doubts.graph_seed(old)}, and TF2 draws other numbers from it"
            differences[0] = replace(differences[0], cause=cause)
        self.outcome = replace(self.outcome, verdict=Verdict.DIFFERENT, differences=tuple(differences))

    def _compare(self, old: OldSide, new: Recording, nudged: Recording | None = None) -> Comparison:
        tolerance, follows_model = (
            self.request.tolerance,
            old.pinning.follows_model and not self.request.partial,
        )
        try:
            model = ModelComparison(old.recording, new, tolerance, nudged) if follows_model else None
            return Comparison(old.recording, new, tolerance, model)
        except archive.DAMAGE as error:
            raise CannotCheckError(f"a recording is damaged: {type(error).__name__}: {error}") from None

    def _require_repeatable(self, again: Recording, old: OldSide, found: Comparison) -> None:
        """A difference means nothing if the old side has one with itself by then."""
        notes = [{**note, "partner": note.get("number")} for note in again.notes]
        itself = self._compare(old, replace(again, notes=notes))
        for path in (
            path for path, difference in itself.files.items() if difference and found.files.pop(path, None)
        ):
            gap = f"{path}, which the old side writes differently each time"
            self.outcome = replace(self.outcome, not_reached=(*self.outcome.not_reached, gap))
        unsteady = itself.difference if found.difference and itself.elements <= found.elements else None
        if not found.difference and found.model and found.model.difference and itself.model:
            unsteady = itself.model.difference
        if unsteady:
            raise CannotCheckError(
                f"the old side gives other data each time it runs, first at "
                f"{unsteady.old.pipeline or unsteady.old.used_at}; "
                "it may read the clock, race between threads or have a random source of its own"
            )


def _differences(comparison: Comparison) -> list[Difference]:
    """The first in the data and the first in the model, or else the first in a file."""
    found = [comparison.difference, comparison.model.difference if comparison.model else None]
    return list(filter(None, found)) or list(filter(None, comparison.files.values()))[:1]


def _progress(comparison: Comparison) -> tuple[int, int]:
    return comparison.elements, comparison.count


def _require_data(name: str, recording: Recording) -> None:
    if recording.stop == "error":
        raise CannotCheckError(f"the {name} side failed: {recording.error}")
    if not recording.has_data:
        raise CannotCheckError(f"the {name} side took no element and fetched no value")


def _other_orders(old: OldSide, new: Recording) -> Iterator[Callable[[Side], Side]]:
    # An interleave may stand for the threads or the shuffle of a queue.
    is_open = old.pinning.skip_shuffles or old.recording.noted("one thread")
    if is_open and new.noted("interleave") and not old.recording.noted("interleave"):
        yield partial(replace, skip_interleaving=True)
    # A function with two callers may stand for two random ops, or for one op in two runs.
    if new.noted("draw with several callers"):
        yield partial(replace, streams_by_line=True)


def _added_seeds(old: OldSide, new: Recording) -> set[int]:
    """A seed on the new side is no difference where the old side left the order open."""
    if old.pinning.keep_graph_seed or not (
        old.pinning.skip_shuffles or old.recording.noted("pinned shuffle")
    ):
        return set()
    ours, theirs = ({note["seed"] for note in side.noted("seeded shuffle")} for side in (old.recording, new))
    return theirs - ours
