"""Put the user's names, code and data into HTML, where they must stay text."""

import re
from html import escape

from markupsafe import Markup

from migrate_tfdata.wording import harmless

_QUOTED = re.compile(r"`([^`]+)`")


def visible(text: str) -> str:
    """Escaped, and with no character that is invisible or turns the text round."""
    if not text.isprintable():
        text = "".join(piece if piece in "\t\n" else harmless(piece) for piece in text)
    return escape(text)


def shown(value: object) -> Markup:
    """Every value that a template prints goes through here."""
    return value if isinstance(value, Markup) else Markup(visible(str(value)))


def prose(message: str) -> Markup:
    return Markup(_QUOTED.sub(r"<code>\1</code>", visible(message)))
