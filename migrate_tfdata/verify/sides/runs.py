"""Run one side in a fresh view of the files, and return what it recorded."""

import os
import shutil
import signal
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from migrate_tfdata.verify.confinement.denials import refused_paths
from migrate_tfdata.verify.confinement.full_copy import FullCopy
from migrate_tfdata.verify.confinement.methods import Method
from migrate_tfdata.verify.confinement.mirror import Mirror
from migrate_tfdata.verify.confinement.views import Overlay, View
from migrate_tfdata.verify.confinement.workspace import remove_tree
from migrate_tfdata.verify.errors import WriteDeniedError
from migrate_tfdata.verify.recorder.job import Job
from migrate_tfdata.verify.recording import Pinning, Recording
from migrate_tfdata.verify.sides.dialects import Dialects
from migrate_tfdata.verify.sides.programs import Program
from migrate_tfdata.verify.sides.workers import Worker

_MOST_ATTEMPTS = 20


@dataclass(frozen=True)
class Side:
    """`dialects` is given where the TF1 modules have to run on the shims."""

    name: str
    program: Program
    worker: Worker
    dialects: Dialects | None = None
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
                return recording
            if not self._view.allow(list(denied)):
                break
        first = next(iter(denied.values()))
        raise WriteDeniedError(f"the {side.name} side was not allowed to change {first}; {self._view.remedy}")

    def _attempt(self, worker: Worker, job: Job) -> Recording:
        remove_tree(Path(job.scratch))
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
        return Job(
            target=program.module or str(view.inside(program.file)),
            function=program.function,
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
            events=str(self.temporary / f"{uuid.uuid4()}.jsonl"),
            stdout=str(self.temporary / "stdout"),
            stderr=str(self.temporary / "stderr"),
            limit=self.limit,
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
