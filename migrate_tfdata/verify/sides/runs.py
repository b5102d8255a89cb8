"""Run one side in a fresh view of the files, and return what it recorded."""

import json
import os
import shutil
import signal
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook.source import Notebook
from migrate_tfdata.files.source import is_notebook
from migrate_tfdata.verify.confinement.denials import refused_paths
from migrate_tfdata.verify.confinement.full_copy import FullCopy
from migrate_tfdata.verify.confinement.methods import Method
from migrate_tfdata.verify.confinement.mirror import Mirror
from migrate_tfdata.verify.confinement.views import Overlay, View
from migrate_tfdata.verify.confinement.workspace import remove_tree
from migrate_tfdata.verify.errors import CannotCheckError, WriteDeniedError
from migrate_tfdata.verify.recorder.job import Job
from migrate_tfdata.verify.recording import PRINTED, Pinning, Recording
from migrate_tfdata.verify.sides import outputs
from migrate_tfdata.verify.sides.dialects import Dialects
from migrate_tfdata.verify.sides.programs import Program
from migrate_tfdata.verify.sides.workers import Worker

_MOST_ATTEMPTS = 20
# A pipeline that is past its limit may go on for this many times as long, so that what follows is reached.
_RUN_ON_FACTOR = 25


@dataclass(frozen=True)
class Side:
    """`dialects` is given where the TF1 modules have to run on the shims.

    `partner` is the run whose variables this one's start from, and `nudge` how far from them.
    """

    name: str
    program: Program
    worker: Worker
    dialects: Dialects | None = None
    partner: Recording | None = None
    nudge: float = 0
    # `recorder/randomness.py` explains these.
    skip_interleaving: bool = False
    streams_by_line: bool = False


@dataclass
class Runner:
    """Runs take turns at one path, so that file names in the data are the same for both sides."""

    method: Method
    temporary: Path
    working_directory: Path
    projects: list[Path]
    arguments: Sequence[str]
    limit: int
    timeout: float
    samples: Path | None
    logs: Path | None

    def __post_init__(self) -> None:
        self._files = self.temporary / "files"
        self._projects = sorted({*self.projects, self.working_directory})
        self._view = self._new_view()

    def _new_view(self) -> View:
        if self.method is Method.OVERLAY:
            return Overlay(self._files)
        # Landlock has to leave shared memory writable.
        if self.method is Method.COPY or any(path.is_relative_to("/dev/shm") for path in self._projects):
            return FullCopy(self._files, self._projects, self.working_directory)
        return Mirror(self._files, self._projects)

    def run(self, side: Side, pinning: Pinning, keep_logs: bool = True) -> Recording:
        """A run that was denied a write does not count, whatever it made of that."""
        for _ in range(_MOST_ATTEMPTS):
            job = self._job(side, pinning)
            program = side.program
            self._view.reset(program.file, [*program.earlier, *program.earlier_links])
            try:
                recording = self._attempt(side.worker, job)
            finally:
                if self.logs and keep_logs:
                    _keep_logs(job, self.logs / side.name)
            if failures := recording.noted("no view"):
                path = failures[0]["path"]
                raise WriteDeniedError(
                    f"cannot give the {side.name} side its own {path}; {self._view.remedy}"
                )
            refused = refused_paths(
                recording, Path(job.stderr), Path(job.working_directory), job.denial_errors
            )
            denied = {path: real for path in refused if (real := self._view.denied(path))}
            if not denied:
                return self._with_outputs(recording, job)
            if not self._view.allow(list(denied)):
                break
        first = next(iter(denied.values()))
        raise WriteDeniedError(f"the {side.name} side was not allowed to change {first}; {self._view.remedy}")

    def _with_outputs(self, recording: Recording, job: Job) -> Recording:
        """What a run has written is lost when the next one begins. A run that was cut has not finished it."""
        found = {}
        if recording.stop == "finished" and job.format > 1:
            printed = Path(job.stdout).read_text("utf-8", "replace")
            found[PRINTED] = outputs.printed_parts(printed.replace(job.mirror, ""))
            for path, file in sorted(self._view.written()):
                if (
                    outputs.is_data(path, file)
                    and str(path) not in job.earlier
                    and not path.is_relative_to(job.scratch)
                ):
                    is_near = path.is_relative_to(self.working_directory)
                    name = path.relative_to(self.working_directory) if is_near else path
                    found[str(name)] = outputs.file_parts(file, self.limit)
        with Path(job.events).open("a") as events:
            for path_text, parts in found.items():
                print(json.dumps({"event": "output", "path": path_text, "parts": parts}), file=events)
        return replace(recording, has_data=recording.has_data or len(found) > 1, starts=Path(job.starts))

    def _attempt(self, worker: Worker, job: Job) -> Recording:
        remove_tree(Path(job.scratch))
        Path(job.starts).mkdir()
        for path in job.events, job.stdout, job.stderr:
            Path(path).write_bytes(b"")
        status = worker.run(job, self.timeout)
        recording = Recording.read(lambda: Path(job.events).open("rb"))  # noqa: SIM115
        if recording.stop:
            return recording
        if status is None:
            message = f"it was still running after {self.timeout:g} seconds; raise --timeout or lower --limit"
        elif status < 0:
            message = f"it was killed by {signal.strsignal(-status)}"
        elif status:
            message = f"it exited with status {status}"
        else:
            return replace(recording, stop="finished")
        return replace(recording, stop="error", error=message)

    def _job(self, side: Side, pinning: Pinning) -> Job:
        program, view, dialects = side.program, self._view, side.dialects
        on_shim = dialects.tf1 if dialects and dialects.tf2 else []
        is_overlay = self.method is Method.OVERLAY
        # Under an overlay, a file can be renamed from here into a project on the same top folder.
        scratch = f"{self.temporary}-scratch" if is_overlay else str(self.temporary / "scratch")
        name, partner = self.temporary / str(uuid.uuid4()), side.partner
        return Job(
            target=program.module or str(view.inside(program.file)),
            is_module=bool(program.module),
            function=program.function,
            **self._notebook(program),
            arguments=list(map(view.argument, self.arguments)),
            environment=view.environment(),
            shared=str(self.temporary),
            layers=str(self._files) if is_overlay else "",
            mirror="" if is_overlay else str(self._files),
            denial_errors=list(self.method.denial_errors),
            working_directory=str(view.inside(self.working_directory)),
            projects=list(map(str, self._projects)),
            earlier=self._stage_earlier(program),
            scratch=scratch,
            events=f"{name}.jsonl",
            stdout=str(self.temporary / "stdout"),
            stderr=str(self.temporary / "stderr"),
            limit=self.limit,
            most=self.limit * (_RUN_ON_FACTOR if pinning.format > 1 else 1),
            seconds=self.timeout / 2,
            follows_model=pinning.follows_model,
            starts=str(name),
            partner_starts=str(partner.starts) if partner else "",
            partners=partner.noted("variable") if partner else [],
            nudge=side.nudge,
            format=pinning.format,
            all_on_shim=bool(dialects and not dialects.tf2),
            files_on_shim=[str(view.inside(path)) for path in on_shim],
            keep_graph_seed=pinning.keep_graph_seed,
            skip_shuffles=pinning.skip_shuffles,
            ignored_seeds=list(pinning.ignored_seeds),
            skip_interleaving=side.skip_interleaving,
            streams_by_line=side.streams_by_line,
            samples=str(self.samples) if self.samples else None,
            write_samples=self.samples is not None and side.name == "old",
        )

    def _notebook(self, program: Program) -> dict[str, Any]:
        try:
            source = program.source(program.file) if is_notebook(program.file) else None
        except SourceError as error:
            raise CannotCheckError(f"cannot run {program.label}: {error.message}") from None
        if not isinstance(source, Notebook):
            return {}
        places = (source.place(line) for line in range(1, source.text.count("\n") + 2))
        return {
            "notebook": self._view.content(program.file.with_suffix(".py"), source.text.encode()).decode(),
            "cell_lines": [place[:2] if place else (1, 1) for place in places],
            "magics": [
                (magic.name, magic.arguments, "" if magic.runner else magic.text) for magic in source.magics
            ],
        }

    def _stage_earlier(self, program: Program) -> dict[str, str | None]:
        folder = self.temporary / "earlier"
        remove_tree(folder)
        folder.mkdir()
        staged: dict[str, str | None] = {}
        for number, path in enumerate([*program.earlier, *program.earlier_links]):
            copy, content = folder / str(number), program.earlier.get(path)
            if target := program.earlier_links.get(path):
                copy.symlink_to(self._view.inside(Path(os.path.normpath(path.parent / target))))
            elif content is not None:
                copy.write_bytes(self._view.content(path, content))
                if path.is_file():
                    shutil.copymode(path, copy)
            staged[str(path)] = str(copy) if os.path.lexists(copy) else None
        return staged


def _keep_logs(job: Job, stem: Path) -> None:
    for suffix, log in (".out", job.stdout), (".err", job.stderr):
        # A link of that name is replaced, and not written through.
        stem.with_suffix(suffix).unlink(missing_ok=True)
        shutil.copyfile(log, stem.with_suffix(suffix))
