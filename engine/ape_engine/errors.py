"""The one error that users are meant to see."""


class ApeError(Exception):
    """Input that we refuse. The message names the file, the place, the cause and the way out."""


class UsageError(ApeError):
    """A choice that the user has to make before we can go on."""


class MissingPair(ApeError):
    """A file of many languages lacks the two that were asked for."""


class MissingLanguage(ApeError):
    """Neither the file nor the profile says which languages these are."""


class ChangedOnDisk(ApeError):
    """Another program has written the file since we read it."""


class DownloadNeeded(ApeError):
    """The user has yet to allow it. The message is its name and size."""


class Interrupted(ApeError):
    """The user stopped long work, which is saved."""
