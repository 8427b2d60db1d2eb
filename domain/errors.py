"""The exceptions for failures that Leadline expects and can explain to a user."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """The category of a refusal, which the API reports with the message."""

    INVALID = "INVALID"
    NOT_FOUND = "NOT_FOUND"
    FORBIDDEN = "FORBIDDEN"
    CONFLICT = "CONFLICT"


class Refusal(Exception):
    """A request that was rejected and changed nothing. Its message is written for the user."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class BadInput(Exception):
    """A file or picture that cannot be processed. The step is not retried, except for `RetryableInput`.

    `cause` completes a sentence that starts with the file's name, such as "is empty". `remedy` is a sentence
    that tells the user what to do.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def about(self, name: str) -> str:
        """Return the whole error message for the file of this name."""
        return f"{name} {self.cause}. {self.remedy}"

    def __str__(self) -> str:
        return self.about("The file")


class PasswordRequired(BadInput):
    """A PDF that cannot be read until its password is given."""

    def __init__(self, *_: str) -> None:
        super().__init__("is locked with a password", "Give it with `leadline unlock` or `unlockDocument`.")


class RetryableInput(BadInput):
    """A failure that may be temporary, such as a busy site or an unusable reply from a language model.

    The step is retried after at least `seconds`, until it has used up its tries.
    """

    def __init__(self, cause: str, remedy: str, seconds: float = 0) -> None:
        super().__init__(cause, remedy)
        self.seconds = seconds


class Paused(Exception):
    """Work that must wait for a person or for a change of configuration.

    The message says what it waits for, such as "somebody to resume its run".
    """


class Unavailable(Exception):
    """An outage of something that work depends on, such as a language model. A retry may succeed."""
