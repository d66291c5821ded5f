"""Users' words in a figure."""


def literal(label: str) -> str:
    """Matplotlib would read a user's dollar signs as mathematics."""
    return label.replace("$", r"\$")
