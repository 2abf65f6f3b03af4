"""The failures that reach users as one message, with no traceback."""


class InputError(ValueError):
    """A wrong call or bad input. The message gives the place, the cause and the remedy."""


class JobError(RuntimeError):
    """A job failed. The message gives the step and the task's own error."""
