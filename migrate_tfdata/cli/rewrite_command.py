"""migrate-tfdata PATH..."""

import os
import sys
from pathlib import Path
from typing import Literal

import click

from migrate_tfdata import terminal
from migrate_tfdata.cli.output import print_diffs, print_findings, print_summary
from migrate_tfdata.cli.report_option import report_option
from migrate_tfdata.cli.running import run_codemod
from migrate_tfdata.files.project import stdin_project
from migrate_tfdata.files.write import open_projects
from migrate_tfdata.report import console
from migrate_tfdata.settings import selectors
from migrate_tfdata.settings.pyproject import DIALECTS, OUTPUT_FORMATS, Settings, find_settings

_OTHER_COMMANDS = """\b
Other commands, each with its own --help:
  migrate-tfdata undo      Put the originals back.
  migrate-tfdata verify    Check that two programs consume the same data.
  migrate-tfdata inspect   Describe a TFRecord file, a saved dataset or a checkpoint.
  migrate-tfdata explain   List the rules, or show the page of one.
"""


@click.command(epilog=_OTHER_COMMANDS)
@click.argument("names", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--diff", is_flag=True, help="Print the changes as a patch, and change no code.")
@click.option("--check", is_flag=True, help="Name the files that would change, and change no code.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Write a migrated copy to a new folder, with the other files beside the code.",
)
@report_option
@click.option(
    "--assume",
    type=click.Choice(DIALECTS),
    help="The TensorFlow version of modules whose own code does not show it.",
)
@click.option(
    "--optimize/--no-optimize",
    default=None,
    help="Also move parsing after batching, where the data stays the same.",
)
@click.option("--python2/--no-python2", default=None, help="Convert Python 2 files to Python 3 first.")
@click.option("--select", metavar="RULES", multiple=True, help="Turn on only these R, N and T rules.")
@click.option("--ignore", metavar="RULES", multiple=True, help="Turn off these rules, such as R305,N.")
@click.option(
    "--exclude", metavar="PATTERN", multiple=True, help="Leave these files alone. Written as in .gitignore."
)
@click.option("--output-format", type=click.Choice(OUTPUT_FORMATS), help="How findings are printed.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(min=1), help="Work in N processes. Default: one a core."
)
@click.option(
    "--pre-commit",
    is_flag=True,
    help="Keep to the files that pre-commit can take back. On by default when pre-commit runs the command.",
)
@click.version_option(package_name="migrate-tfdata", message="%(package)s %(version)s")
def rewrite(
    names: tuple[str, ...],
    diff: bool,
    check: bool,
    out: Path | None,
    reports: tuple[Path, ...],
    assume: Literal["tf1", "tf2"] | None,
    optimize: bool | None,
    python2: bool | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    exclude: tuple[str, ...],
    output_format: str | None,
    jobs: int | None,
    pre_commit: bool,
) -> int:
    """Rewrite TensorFlow 1 sessions and iterators to eager TensorFlow 2.

    Each PATH is a Python file, a notebook or a folder, and - is standard input. Files are rewritten in
    place. Settings are read from [tool.migrate-tfdata] in pyproject.toml, and flags win.

    Exit status: 0 done; 1 a person is needed, or --check or --diff found changes; 2 an error.
    """
    from_stdin, dry_run = "-" in names, diff or check
    is_stdout_taken = diff or (from_stdin and not check)
    _require_sense(names, out, dry_run)
    if is_stdout_taken and output_format in ("json", "sarif"):
        raise click.UsageError(f"the code goes to standard output; use --report FILE.{output_format}")
    only = selectors.selected(select) if select else None
    jobs = jobs or os.cpu_count() or 1
    flags = Settings(
        Path.cwd(), only, selectors.ignored(ignore), exclude, assume, optimize, python2, jobs=jobs
    )

    paths = [Path(name) for name in names]
    if from_stdin:
        projects = [stdin_project(sys.stdin.buffer.read())]
    else:
        projects = click.get_current_context().with_resource(
            open_projects(paths, writes=not (dry_run or out))
        )
    tables = [find_settings(project.root) for project in projects]
    in_place = not (dry_run or out or from_stdin)
    hook = None
    if (pre_commit or os.environ.get("PRE_COMMIT") == "1") and not (out or from_stdin):
        from migrate_tfdata.files.hook import Hook

        hook = Hook.find()
    run = run_codemod(projects, tables, flags, in_place=in_place, hook=hook)
    run.is_pending = dry_run
    if out:
        from migrate_tfdata.files.copy import write_copy

        write_copy(paths, out, run.replacements)
    saved = None
    if reports:
        from migrate_tfdata.report.gather import gather
        from migrate_tfdata.report.saving import save_reports

        # Before anything is printed, so that `| head` cannot cost the report of a run in place.
        saved = save_reports(gather(run), reports)

    if diff:
        print_diffs(run)
    elif check:
        for line in console.pending_changes(run):
            terminal.tell(line)
    elif from_stdin:
        (raw,) = projects[0].in_memory.values()
        terminal.emit(run.replacements[0].new if run.replacements else raw)

    print_findings(run, output_format or tables[0].output_format, to_stderr=is_stdout_taken)
    print_summary(run)
    if saved:
        saved.announce()
    return run.status


def _require_sense(names: tuple[str, ...], out: Path | None, dry_run: bool) -> None:
    if out and dry_run:
        raise click.UsageError("--out cannot be used with --diff or --check, which write nothing")
    if "-" in names and (out or len(names) > 1):
        raise click.UsageError("- cannot be used with --out or with other paths")
    if "" in names:
        raise click.UsageError("a PATH is empty; use . for the working directory")
    if out:
        from migrate_tfdata.files.copy import require_unused

        require_unused(out)
