"""Values for the schema's arguments: ones that make sense, and odd ones."""

import json
from functools import cache
from typing import NamedTuple

import graphql
from hypothesis import strategies as st
from joserfc import jwk, jws

from readmark.core import signing
from readmark.gql.ids import global_id, page_cursor
from tests.support import sso
from tests.support.people import PASSWORD
from tests.support.receivers import Device

ID_TYPES = "Forum", "Topic", "Post", "Author", "Conversation", "Message"
ID_TYPES += "Session", "Report", "Decision", "MessageReport", "ApiKey", "Invitation", "Webhook"
ID_TYPES += ("WebhookDelivery",)
TOKEN_FIELDS = "readToken", "readAllToken", "cursor", "endCursor", "token"


class Known(NamedTuple):
    """A value that the server gave earlier: an id of that type, or a field of that name."""

    kind: str
    choice: int
    # What to put in place of its last characters.
    ending: str = ""


class Jwt(NamedTuple):
    """Rightly signed, so that its odd claims are read."""

    claims: dict

    def signed(self):
        claims = {"sub": "7", "name": "Ada", "aud": "forum", "exp": sso.seconds(300)} | self.claims
        key = jwk.OctKey.import_key(sso.SECRET)
        return jws.serialize_compact({"alg": "HS256"}, json.dumps(claims), key)


def _seldom(one_in, rare, usual):
    choices = [usual] * (one_in - 1) + [rare]
    return st.sampled_from(range(one_in)).flatmap(choices.__getitem__)


def _known(*kinds, ending=""):
    return st.builds(Known, st.sampled_from(kinds), st.integers(0, 60), st.just(ending))


_EXTREMES = st.sampled_from([-(2**63), -1, 0, 1, 2**15, 2**31, 2**53, 2**63 - 1])
ODD_TEXT = st.one_of(
    st.sampled_from(["\0", "a\0b", "\ud800", "a\udfffb"]),
    st.sampled_from(["", " ", "\n", "a\r\nBcc: b", "\u200b", "\u202e", "\u0301", "\uffff", "İß"]),
    st.sampled_from(["%", "_", "\\", "'", '"', "'; --", ":id", "$1", "?1", "{}", "<b>", "@", "*"]),
    st.builds(
        str.__mul__,
        st.sampled_from(["a", "\ufdfa", "\U0010ffff", "😀", "字", "@a ", "[", "> "]),
        st.sampled_from([20, 40, 41, 100, 200, 201, 320, 1000, 2001, 50_001]),
    ),
    st.text(max_size=30),
)
ODD_TOKEN = st.one_of(
    ODD_TEXT,
    _known(*TOKEN_FIELDS, *ID_TYPES),
    _known(*TOKEN_FIELDS, ending="!"),
    st.lists(_EXTREMES, min_size=1, max_size=3).map(page_cursor),
    st.binary(max_size=64).map(signing.encode),
)
_ODD_ID = st.one_of(
    ODD_TEXT,
    _known(*ID_TYPES),
    st.builds(
        global_id,
        st.sampled_from([*ID_TYPES, "Viewer", "Notification"]),
        st.sampled_from([-1, 0, 2**31, 10**18 - 1, 2**63, 10**40]),
    ),
    st.integers(),
)
_ODD_NUMBER = st.sampled_from([-1, 0, 101, 2**15, 2**31 - 1, -(2**31), 2**31, 2**64, 1e308, 0.5])
_ODD_DATE = st.sampled_from(
    [
        *("0001-01-01T00:00:00+23:59", "0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z"),
        *("9999-12-31T23:59:59.999999Z", "9999-12-31T23:59:59-23:59", "9999-12-31T23:59:59"),
        *("1970-01-01T00:00:00Z", "2020-01-01", "2020-02-30T00:00:00Z", "2020-01-01T24:00:00Z"),
        *("9999-12-31T24:00:00Z", "", "\0", "now", 0, True),
    ]
)
_WRONG_TYPE = st.sampled_from([None, True, 1, "text", [], [None], [[1]]])

_USUAL_DATE = st.sampled_from(["2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"])
_WORDS = st.sampled_from(["Sample", "post", "@Ann hello", "Ёлка", "数据库", "reply"])
_NAMES = st.sampled_from(["Ann", "Bob", "a", "club", "staff", "Cleo"])
_GROUPS = st.sampled_from(["everyone", "members", "staff", "club"])
_PASSWORDS = st.just(PASSWORD)
_USUAL_TEXT = {
    "name": _NAMES,
    "RegisterInput.name": st.sampled_from(["Cleo", "Dara", "Ёжик", "Ann"]),
    "guestName": _NAMES,
    "prefix": _NAMES,
    "search": _NAMES,
    "group": _GROUPS,
    "readers": _GROUPS,
    "writers": _GROUPS,
    "password": _PASSWORDS,
    "currentPassword": _PASSWORDS,
    "newPassword": _PASSWORDS,
    "email": st.just("sample@example.org"),
}
_USUAL_TOKENS = {
    "after": _known("cursor", "endCursor"),
    "before": _known("endCursor"),
    "token": _known("readAllToken"),
    **dict.fromkeys(("tokens", "from", "through"), _known("readToken")),
}
_CLAIMS = st.dictionaries(
    st.sampled_from(
        ["sub", "name", "email", "email_verified", "groups", "iat", "exp", "auth_time"]
    ),
    st.one_of(_NAMES, ODD_TEXT, _ODD_NUMBER, _WRONG_TYPE, st.lists(_GROUPS | ODD_TEXT, max_size=2)),
    max_size=2,
)
# Only an address's last character is changed, so that each still leads to the test's own receiver.
_ADDRESS = st.sampled_from(["", "", "", "\0", "\ud800", " ", "\n", "%", "字"]).flatmap(
    lambda ending: _known("receiver", ending=ending)
)
_USUAL_TEXT |= {
    "jwt": st.builds(Jwt, _CLAIMS),
    **dict.fromkeys(("url", "endpoint"), _ADDRESS),
    **dict.fromkeys(("SetAvatarInput.url", "logoUrl", "iconUrl"), _known("picture")),
    **{name: st.just(key) for name, key in Device().keys.items()},
    "invitation": _known("invitation"),
    "emoji": st.sampled_from(["👍", "❤️"]),
    "language": st.sampled_from(["ru", "zh-Hans", "pt-BR"]),
    "accentColor": st.just("#2f55d4"),
    "pictureHosts": st.just("pictures.example.org"),
    "repliers": _GROUPS,
    "search.query": _WORDS | st.sampled_from(['"Sample post"', "rep*", "post -reply", "C++"]),
}
_ID_HINTS = {
    "MessageReport": ["MessageReport"],
    "WebhookDelivery": ["WebhookDelivery"],
    "moveTopicsTo": ["Forum"],
    "parent": ["Forum"],
    "around": ["Post"],
    "notification": ["Decision"],
    "target": ["Author", "Topic", "Forum"],
    **{hint: ["Author"] for hint in ("member", "moderator", "participant", "recipient")},
    **{kind: [kind] for kind in ID_TYPES},
}


def kinds_of_id(place):
    """The types that the name of an argument suggests. `place` is such as `node.id`."""
    name = place.partition(".")[2]
    said = (place if name in ("id", "reportId") else name).lower()
    return next((kinds for hint, kinds in _ID_HINTS.items() if hint.lower() in said), ID_TYPES[:6])


def _scalar(place, type_):
    """What makes sense, and what is odd."""
    name = place.partition(".")[2]
    if graphql.is_enum_type(type_):
        return st.sampled_from(list(type_.values)), st.just("NO_SUCH_VALUE")
    if type_.name == "String" and name in _USUAL_TOKENS:
        return _USUAL_TOKENS[name], ODD_TOKEN
    return {
        "String": (_USUAL_TEXT.get(place, _USUAL_TEXT.get(name, _WORDS)), ODD_TEXT),
        "ID": (_known(*kinds_of_id(place)), _ODD_ID),
        # A poll that waited would only take time.
        "Int": (st.just(0) if name == "wait" else st.integers(1, 3), _ODD_NUMBER),
        "Boolean": (st.booleans(), st.booleans()),
        "DateTime": (_USUAL_DATE | _ODD_DATE, _ODD_DATE),
    }[type_.name]


@cache
def _value(place, type_):
    type_ = graphql.get_nullable_type(type_)
    if graphql.is_list_type(type_):
        item = graphql.get_named_type(type_)
        is_object = graphql.is_input_object_type(item)
        usual = values_for(item.name, item.fields) if is_object else _scalar(place, item)[0]
        odd = st.builds(lambda one, n: [one] * n, usual, st.sampled_from([0, 2, 100, 501]))
        return _seldom(6, odd, st.lists(_value(place, type_.of_type), min_size=1, max_size=2))
    if graphql.is_input_object_type(type_):
        return values_for(type_.name, type_.fields)
    usual, odd = _scalar(place, type_)
    return _seldom(3, _seldom(10, _WRONG_TYPE, odd), usual)


@st.composite
def values_for(draw, owner, fields):
    """For an input object's fields, or for a field's arguments."""
    values = {}
    for name, field in fields.items():
        value = _value(f"{owner}.{name}", field.type)
        if graphql.is_required_argument(field):
            values[name] = draw(value)
        elif draw(st.booleans()):
            values[name] = draw(_seldom(8, st.none(), value))
    return values
