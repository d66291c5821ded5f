"""Text that XML can hold."""

import re

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """With U+FFFD for each character that XML forbids."""
    return _NOT_XML.sub("\ufffd", text)
