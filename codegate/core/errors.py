"""Errors whose message is meant for the user: the cause and the remedy, on one line."""


class CodegateError(Exception):
    """codegate could not do what was asked."""


class UsageError(CodegateError):
    """The arguments or the input are wrong."""


class LargeBill(UsageError):
    """An audit would cost more than the user has agreed to."""

    def __init__(self, estimate: str, remedy: str = "set `limits.maxTokens`, or name fewer paths") -> None:
        super().__init__(f"{estimate}; {remedy}")
        self.estimate = estimate


class ConfigError(CodegateError):
    """A config, rule or dismissal file is wrong. The place is for an editor, and the message repeats it."""

    def __init__(self, message: str, *, file: str = "", line: int = 0, value: str = "") -> None:
        """`value` is the text that is wrong, for a fault that shows only once the files are merged."""
        super().__init__(message)
        self.file, self.line, self.value = file, line, value


class GitError(CodegateError):
    """git failed, or the repository cannot answer the question."""


class OutOfTime(CodegateError):
    """The deadline passed, or the work was cancelled."""


class ModelError(CodegateError):
    """One request got no usable answer. Other requests may still succeed."""


class ModelUnavailable(ModelError):
    """No request will succeed: the server is down, the key is refused, the model is missing or the credit is spent."""


class LeftToWorker(ModelError):
    """The request is not made here, because the background worker makes it."""


class ContextOverflow(ModelError):
    """The request does not fit the model's context."""


class ReplyCutOff(ModelError):
    """The reply reached the output cap."""

    tokens = (0, 0)  # In and out. They are paid for all the same.


class RequestTimedOut(ModelError):
    """The request outlasted `request.timeout`."""


class MalformedReply(ModelError):
    """The reply is empty or not of the form asked for."""


class NoReply(MalformedReply):
    """The server answered, but with none of the model's words."""


class ToolsUnsupported(ModelError):
    """The model cannot call tools."""


def cause_of(error: Exception) -> str:
    """What to tell the user. Only codegate's own messages, and the system's, are known to hold no secret."""
    if not isinstance(error, CodegateError | OSError):
        return f"a bug in codegate ({type(error).__name__})"
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], str) else str(error)  # Keeps a Phrase.
