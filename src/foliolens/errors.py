"""What can go wrong. Each message names the cause and, where there is one, the next step."""


class FoliolensError(Exception):
    """A problem with the user's input or surroundings, as opposed to a bug."""


class UsageError(FoliolensError):
    """The request cannot be carried out as given: a wrong option, table or model."""


class UnreadableError(FoliolensError):
    """One page or document cannot be read. The rest of a collection goes on."""


class LimitError(UnreadableError):
    """The input is past a stated limit."""


class StopError(FoliolensError):
    """Going on would do harm or no good, so the whole run stops and keeps its finished pages."""
