"""The one error that users are meant to see."""


class ApeError(Exception):
    """Input that we refuse. The message names the file, the place, the cause and the way out."""


class UsageError(ApeError):
    """A choice that the user has to make before we can go on."""


class MissingPair(ApeError):
    """A file of many languages lacks the two that were asked for."""


class Interrupted(ApeError):
    """The user stopped long work, which is saved."""
