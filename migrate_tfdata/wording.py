"""Small helpers for text that is shown to the user."""


def harmless(text: str) -> str:
    """File names and quoted code must not move the cursor or forge a line of output."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
