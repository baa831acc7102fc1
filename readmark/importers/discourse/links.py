"""The addresses that a post may hold: of uploads, and of the site's own pages."""

import re
import string
from urllib.parse import quote, unquote, urlsplit

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase
# A short address has the file's SHA-1 in base 62. Others have it in hex, also a thumbnail's.
UPLOAD = re.compile(
    r"upload://(?P<short>[0-9a-zA-Z]{1,27})\b|/uploads/short-url/(?P<path>[0-9a-zA-Z]{1,27})\b"
    r"|/(?:original|optimized)/\d+X/(?:[0-9a-f]/)*(?P<sha1>[0-9a-f]{40})"
    r"|(?P<early>/uploads/\w+/\d+/[0-9a-f]{16}\.\w+)"
)
_TOPIC = re.compile(r"/t/(?:[^/]*[^/\d][^/]*/)?(\d+)(?:/(\d+))?(?:/(?:last|print|summary))?/?")
_CATEGORY = re.compile(r"/c/(?:[^/]+/)*?(\d+)(?:/(?:none|all))?(?:/l/\w+)?/?")
_PERSON = re.compile(r"/u(?:sers)?/([^/]+)(?:/summary|/activity)?/?")


def upload_name(found: re.Match[str]) -> str:
    """Its SHA-1, or the path of one from before Discourse named files so."""
    if short := found["short"] or found["path"]:
        return f"{sum(_DIGITS.index(d) * 62**n for n, d in enumerate(reversed(short))):040x}"
    return found["sha1"] or found["early"]


def short_address(sha1: str) -> str:
    number, digits = int(sha1, 16), ""
    while number:
        number, digit = divmod(number, 62)
        digits = _DIGITS[digit] + digits
    return f"/uploads/short-url/{digits or 0}"


def topic(topic_id: int | str, number: int | str | None = None) -> str:
    return f"/t/{topic_id}/{number}" if number and int(number) > 1 else f"/t/{topic_id}"


def person(username: str) -> str:
    return f"/u/{username.lower()}"


def own_page(address: str, base_url: str) -> str | None:
    """The path that an address on the old site is known by. None for any other site's."""
    try:
        parts, base = urlsplit(address), urlsplit(base_url)
    except ValueError:
        return None
    if parts.netloc.lower() not in ("", base.netloc.lower()) or not parts.path.startswith("/"):
        return None
    if not parts.path.startswith(base.path):
        return None
    path = unquote(parts.path).removeprefix(base.path)
    if found := _TOPIC.fullmatch(path):
        return topic(found[1][:18], (found[2] or "")[:18])
    if found := _CATEGORY.fullmatch(path):
        return f"/c/{found[1]}"
    if found := _PERSON.fullmatch(path):
        path = person(found[1])
    is_known = found or re.fullmatch(r"/[tcp]/[\w/-]+", path)
    return re.sub(r"[^\w/.-]", lambda sign: quote(sign[0]), path) if is_known else None
