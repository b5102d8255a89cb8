"""migrate-tfdata explain"""

import click

from migrate_tfdata.findings import Code
from migrate_tfdata.rules.page import page_of
from migrate_tfdata.settings.selectors import codes_named, rule_name

_COLOURS = {"+": "green", "-": "red"}
_RULES_OF_OUTCOMES = {
    "native": Code.EAGER_LOOP,
    "looped": Code.MODEL_STEP,
    "bridged": Code.BRIDGE,
    "shimmed": Code.SHIM_IMPORT,
}


@click.command()
@click.argument("word", metavar="[CODE]", required=False)
def explain(word: str | None) -> int:
    """Show the page of a rule, given its code, its name or an outcome such as `looped`.

    With no CODE, or with the start of one such as T, list the rules.
    """
    if word in _RULES_OF_OUTCOMES:
        word = _RULES_OF_OUTCOMES[word].value
    codes = codes_named(word) if word else list(Code)
    if len(codes) > 1:
        for code in codes:
            click.echo(f"{code.value}  {rule_name(code):<22}  {page_of(code).title}")
        return 0
    fence = ""
    for line in page_of(codes[0]).markdown.splitlines():
        if line.startswith("```"):
            fence = line.removeprefix("```")
        elif fence:
            click.secho(f"    {line}".rstrip(), fg=_COLOURS.get(line[:1]) if fence == "diff" else None)
        else:
            click.secho(line.lstrip("# "), bold=line.startswith("#"))
    return 0
