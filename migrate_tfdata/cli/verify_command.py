"""The `migrate-tfdata verify` command."""

from pathlib import Path
from typing import Any

import click

from migrate_tfdata.cli.report_option import report_option
from migrate_tfdata.verify.request import LIMIT, TIMEOUT_SECONDS, TOLERANCE, Request


class _Command(click.Command):
    """Click would join what follows `--` to the programs' names."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["args"] = tuple(args[cut + 1 :])
        return rest


@click.command(cls=_Command)
@click.argument("programs", metavar="[OLD] NEW [-- ARGS]", nargs=-1, required=True)
@click.option("-m", "are_modules", is_flag=True, help="OLD and NEW are modules, run as by python -m.")
@click.option("--against", metavar="REV|FILE", help="Take the old side from a git revision or a recording.")
@click.option(
    "--tf1-python", metavar="PATH", help="Run the old side with this Python and its TensorFlow 1.15."
)
@click.option("--samples", is_flag=True, help="Read small TFRecords made from the program's parse spec.")
@click.option("--partial", is_flag=True, help="Leave the model out, and accept what cannot be seen.")
@click.option(
    "--limit", metavar="N", default=LIMIT, show_default=True, help="Compare N elements of each pipeline."
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    default=TIMEOUT_SECONDS,
    show_default=True,
    help="Give up on a side after this.",
)
@click.option("--tolerance", default=TOLERANCE, show_default=True, help="For floats, relative to their size.")
@click.option(
    "--record",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Save the old side, for a later --against.",
)
@click.option("--logs", metavar="DIR", type=click.Path(path_type=Path), help="Keep what each side prints.")
@report_option
def verify(programs: tuple[str, ...], are_modules: bool, reports: tuple[Path, ...], **options: Any) -> int:
    """Run two programs, and check that they consume the same data and train alike.

    OLD and NEW are scripts, notebooks, or MODULE:FUNCTION for a function that returns a dataset or
    tensors. Without OLD, the old side is NEW before migrate-tfdata rewrote it. Both get ARGS.

    Exit status: 0 equivalent; 1 different; 2 not checked.
    """
    if len(programs) > 2:
        raise click.UsageError("name at most two programs, and put their arguments after --")
    if are_modules:
        programs = tuple(f"-m {name}" for name in programs)
    try:
        request = Request(programs[-1], programs[0] if len(programs) == 2 else None, **options)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    from migrate_tfdata.verify.check import check
    from migrate_tfdata.verify.text import describe

    outcome = check(request)
    click.echo(describe(outcome))
    if reports:
        from migrate_tfdata.cli.verdict_reports import save_verdict_reports

        save_verdict_reports(request, outcome, reports)
    return outcome.verdict.exit_status
