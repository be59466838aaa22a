"""Other people's text on its way to a terminal, which would obey the control characters in it."""


def printable(line: str) -> str:
    """The line, with each character that does not print written as an escape, such as \\x1b."""
    if line.isprintable():
        return line
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
