"""The failures that Leadline expects, and can explain."""

from enum import StrEnum


class ErrorCode(StrEnum):
    INVALID = "INVALID"
    NOT_FOUND = "NOT_FOUND"
    FORBIDDEN = "FORBIDDEN"
    CONFLICT = "CONFLICT"


class Refusal(Exception):
    """A request that was turned down, and changed nothing."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class BadInput(Exception):
    """A file or picture that cannot be used, however often it is tried.

    `cause` completes a sentence that starts with the file's name ("is empty"); `remedy` is a sentence.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def about(self, name: str) -> str:
        return f"{name} {self.cause}. {self.remedy}"

    def __str__(self) -> str:
        return self.about("The file")


class Locked(BadInput):
    """A PDF that can be read once its password is given."""

    def __init__(self, *_: str) -> None:
        super().__init__("is locked with a password", "Give it with `leadline unlock` or `unlockDocument`.")


class RetryableInput(BadInput):
    """Trouble at a file's source that may pass. It is tried again, after at least `seconds`."""

    def __init__(self, cause: str, remedy: str, seconds: float = 0) -> None:
        super().__init__(cause, remedy)
        self.seconds = seconds


class Paused(Exception):
    """Work that cannot go on until somebody acts. The message completes "It waits for"."""


class Unavailable(Exception):
    """Something that work depends on, such as a model, cannot be had now. Trying later may succeed."""
