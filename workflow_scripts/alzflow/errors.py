"""The errors that users can mend themselves."""


class InputError(Exception):
    """Bad input or settings. The message names the file, the cause and the remedy.

    Commands and steps print it without a traceback.
    """
