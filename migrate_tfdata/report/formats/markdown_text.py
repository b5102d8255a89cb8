"""Put the user's names, code and data into Markdown, where they must stay text."""

import re
from collections.abc import Iterable

from migrate_tfdata.wording import harmless

# Any other word could be markup, or become a link, a mention or an emoji, which no backslash prevents.
_PLAIN_WORD = re.compile(r"""[("']*[^\W_]+(?:[-'’,][^\W_]+|\.\d+)*[)"',.;:?]*""")  # noqa: RUF001
_PIECE = re.compile(r"(?P<open>[(\"']*)`(?P<code>[^`]+)`(?P<close>[)\"',.;:?]*)(?!\S)|\S+")


def code(text: str) -> str:
    text = harmless(text)
    fence = _fence(text, 1)
    padding = " " * (text[:1] in "` " or text[-1:] in "` ")
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(message: str) -> str:
    """A message keeps its quoted code. Whatever else is not a plain word is quoted too."""

    def quoted(piece: re.Match[str]) -> str:
        if piece["code"]:
            return piece["open"] + code(piece["code"]) + piece["close"]
        word = piece[0].rstrip(",.;:" if "(" in piece[0][1:] else "),.;:")
        inner = word.lstrip("(")
        if _PLAIN_WORD.fullmatch(piece[0]) or not inner:
            return piece[0]
        return word[: -len(inner)] + code(inner) + piece[0][len(word) :]

    return _PIECE.sub(quoted, harmless(message))


def block(lines: Iterable[str], language: str) -> str:
    text = "".join(harmless(line.expandtabs(4)) + "\n" for line in lines)
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}{fence}\n"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
