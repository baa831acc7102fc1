"""Requests that go past a limit."""

from graphql import get_introspection_query

from readmark.core import limits

NESTED_PAGES = """query($n: Int) { forums { topics(first: $n) { nodes {
    posts(first: $n) { nodes { topic { posts(first: $n) { nodes { id } } } } } } } } }"""


def nested(depth):
    return '{ forum(id: "") { ' + "parent { " * (depth - 2) + "id" + " }" * depth


def aliases(count):
    return "{ viewer { " + " ".join(f"a{n}: id" for n in range(count)) + " } }"


def fragments(count, uses):
    chain = [f"fragment f{n} on Viewer {{ {f'...f{n + 1} ' * uses} }}" for n in range(count)]
    return f"{{ viewer {{ ...f0 }} }} {' '.join(chain)} fragment f{count} on Viewer {{ id }}"


_SCHEMAS = " ".join(f"s{n}: __schema {{ types {{ ...FullType }} }}" for n in range(10))
_TYPE_FRAGMENTS = "".join(get_introspection_query().partition("fragment FullType")[1:])

# The text, the variables, and words of the message.
TOO_COMPLEX = {
    "length": ("{ viewer { id } }" + " " * limits.QUERY_LENGTH, {}, "characters"),
    "tokens": ("{ viewer { " + "id " * limits.QUERY_TOKENS + "} }", {}, "tokens"),
    "comments": ("#\n" * limits.QUERY_TOKENS + "{ viewer { id } }", {}, "tokens"),
    "depth": (nested(limits.QUERY_DEPTH + 1), {}, "deep"),
    "depth past the parser's": (nested(900), {}, "deep"),
    "depth of a value": ("{ node(id: " + "[" * 1400 + "]" * 1400 + ") { id } }", {}, "deep"),
    "aliases": (aliases(limits.QUERY_ALIASES + 1), {}, "aliases"),
    "aliases in a fragment": (
        "{ viewer { ...f } v: viewer { ...f } } fragment f on Viewer " + aliases(50)[9:-1],
        {},
        "aliases",
    ),
    "doubling fragments": (fragments(40, 2), {}, "each time it is used"),
    "nested fragments": (fragments(300, 1), {}, "Nest fragments"),
    "repeated fields": ("{ " + "viewer { id author { id } } " * 300 + "}", {}, "long to check"),
    "page sizes": (NESTED_PAGES, {"n": 100}, "costs"),
    "default page sizes": (
        NESTED_PAGES.replace("(first: $n)", "").replace("($n: Int)", ""),
        {},
        "costs",
    ),
    "unpaged lists": ("{ forums { " + "children { parent { " * 6 + "id" + " }" * 14, {}, "costs"),
    "pages behind an interface": (
        """{ node(id: "") { ... on Topic { posts(last: 100) { edges { node { author {
            posts(last: 100) { edges { node { topic { posts { nodes { id }"""
        + " }" * 12,
        {},
        "costs",
    ),
    "many fields beside a page": (
        '{ topic(id: "") { posts(first: 25) { nodes { topic { posts(first: 100) { nodes { '
        + " ".join(f"a{n}: readToken" for n in range(90))
        + " topic { posts(first: 1) { __typename }"
        + " }" * 8,
        {},
        "costs",
    ),
    "repeated introspection": (f"{{ {_SCHEMAS} }} {_TYPE_FRAGMENTS}", {}, "costs"),
    "values in variables": (
        "mutation($input: MarkReadInput!) { markRead(input: $input) { rejectedTokens } }",
        {"input": {"tokens": [""] * 200_000}},
        "values",
    ),
}

SLOW_MARKDOWN = "![" * (limits.POST_LENGTH // 2)
# Each use of the reference repeats its address.
SWELLING_MARKDOWN = f"[a]: {'x' * 25_000}\n\n{'[a]' * 8_000}"
