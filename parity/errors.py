"""The errors that users are meant to read. Each says what was given, what was expected, the fix."""


class ParityError(Exception):
    exit_code = 2


class InputError(ParityError, ValueError):
    """The data, an option or the user's own code cannot be used as it is."""


class RUnusableError(ParityError):
    exit_code = 3
