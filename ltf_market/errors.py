"""Failures that a user can put right. Each message names the cause and the remedy."""


class LtflabError(Exception):
    """Base of every error that the command line prints without a traceback."""


class StudyError(LtflabError):
    """The study, or a file it names, cannot be run as written."""


class InadmissibleForecast(LtflabError):
    """What a person typed or a model replied is not a forecast. The message is fit to show to either."""


class EconomyError(StudyError):
    """A user's economy failed. The message names its file and line."""


class UntrustedCode(LtflabError):
    """Going on would run code that came with stored data."""
