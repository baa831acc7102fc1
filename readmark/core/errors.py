"""Failures that a client or an operator can act on."""

from typing import ClassVar


class ReadmarkError(Exception):
    """Reaches the client with its message, and with `extensions` beside it."""

    code: ClassVar[str]

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.extensions = {"code": self.code, **details}


class Unauthenticated(ReadmarkError):
    code = "UNAUTHENTICATED"


class Forbidden(ReadmarkError):
    code = "FORBIDDEN"


class NotFound(ReadmarkError):
    """Worded alike for what does not exist and for what the visitor may not see."""

    code = "NOT_FOUND"

    def __init__(self, thing: str) -> None:
        super().__init__(f"No such {thing} was found. Check the id, or reload the page.")


class BadInput(ReadmarkError):
    code = "BAD_INPUT"

    def __init__(self, field: str, message: str, **details: object) -> None:
        super().__init__(message, field=field, **details)


class TooComplex(ReadmarkError):
    code = "TOO_COMPLEX"


class RateLimited(ReadmarkError):
    code = "RATE_LIMITED"

    def __init__(self, cause: str, retry_after: int) -> None:
        super().__init__(f"{cause} Try again in {retry_after} seconds.", retryAfter=retry_after)


class Unavailable(ReadmarkError):
    code = "UNAVAILABLE"

    def __init__(self, message: str = "The database is not available. Try again shortly.") -> None:
        super().__init__(message)


class SetupError(Exception):
    """A command cannot go on. Its message is one line that tells the operator why."""
