import re

import pytest
from graphql import Source, get_introspection_query

from readmark.core import limits
from readmark.core.errors import TooComplex
from readmark.gql import cost
from readmark.gql.documents import Documents, InvalidDocument
from readmark.schema import schema
from tests.limits.inputs import NESTED_PAGES, TOO_COMPLEX, aliases, nested
from tests.support.people import failure
from tests.support.processes import ROOT
from tests.support.streams import TRANSPORTS

TOPIC = """id title isNew isFresh newPostCount postCount isPinned isLocked createdAt lastPostAt
    author { id name isGuest isIgnored } lastPostAuthor { id name }
    firstNewPost { id readToken createdAt author { id name } }"""
POST = """id body bodyHtml createdAt editedAt isNew isFresh readToken viewerCanEdit
    author { id name isGuest isIgnored }"""

REASONABLE = {
    "introspection": get_introspection_query(
        specified_by_url=True,
        directive_is_repeatable=True,
        schema_description=True,
        input_value_deprecation=True,
    ),
    "all forums": f"{{ forums {{ id title topics(first: 100) {{ nodes {{ {TOPIC} }} }} }} }}",
    "100 by 100": f"""{{ forum(id: "") {{ topics(first: 100) {{ nodes {{ {TOPIC}
        posts(first: 100) {{ edges {{ cursor node {{ {POST} }} }} }} }} }} }} }}""",
    "a tree": "{ forums { children { children { title latestTopic { title } } } } }",
    "receipts": """subscription { changes { conversations { participants { name }
        messages(last: 100) { nodes { body receipts { recipient { id name } readAt } } } } } }""",
    "the deepest": nested(limits.QUERY_DEPTH),
    "the most aliases": aliases(limits.QUERY_ALIASES),
}


@pytest.fixture
def prepare():
    documents = Documents(schema._schema)
    return lambda text, name=None, /, **variables: documents.prepare(text, name, variables)


@pytest.mark.parametrize("name", REASONABLE)
def test_what_clients_send_is_within_the_limits(prepare, name):
    assert prepare(REASONABLE[name])


def test_every_operation_of_the_web_client_is_within_the_limits(prepare):
    sources = "".join(path.read_text() for path in (ROOT / "web" / "src").rglob("*.ts*"))
    texts = [text.strip() for text in re.findall(r"graphql\(\s*`([^`]*)`", sources)]
    fragments = {text.split()[1]: text for text in texts if text.startswith("fragment")}
    operations = [text for text in texts if not text.startswith("fragment")]
    for operation in operations:
        parts = [operation]
        for part in parts:
            used = {fragments[name] for name in re.findall(r"\.\.\.(\w+)", part)}
            parts += used.difference(parts)
        sizes = dict.fromkeys(re.findall(r"\$(\w+): Int", operation), limits.PAGE_SIZE)
        assert prepare(" ".join(parts), **sizes)
    assert len(operations) > 20


@pytest.mark.parametrize("name", TOO_COMPLEX)
def test_a_query_past_a_limit_is_told_which(prepare, name):
    text, variables, cause = TOO_COMPLEX[name]
    with pytest.raises(TooComplex, match=cause):
        prepare(text, **variables)


@pytest.mark.parametrize("size", [100, 100.0, None])
def test_page_sizes_from_variables_multiply_each_time(prepare, size):
    assert prepare(NESTED_PAGES, n=2)
    with pytest.raises(TooComplex):
        prepare(NESTED_PAGES, n=size)
    assert prepare(NESTED_PAGES, n=2)


def test_a_variables_default_counts_where_it_is_left_out(prepare):
    assert prepare(NESTED_PAGES.replace("$n: Int", "$n: Int = 2"))
    with pytest.raises(TooComplex):
        prepare(NESTED_PAGES.replace("$n: Int", "$n: Int = 2"), n=None)
    large = NESTED_PAGES.replace("$n: Int", "$n: Int = 100")
    assert prepare(large, n=2)
    with pytest.raises(TooComplex):
        prepare(large)


def test_a_null_first_does_not_hide_last(prepare):
    with pytest.raises(TooComplex):
        prepare(NESTED_PAGES.replace("first: $n", "first: $n, last: 100"), n=None)


def test_only_the_operation_that_runs_is_priced(prepare):
    text = NESTED_PAGES.replace("query", "query Large") + " query Small { viewer { id } }"
    assert prepare(text, "Small")
    with pytest.raises(TooComplex):
        prepare(text, "Large")


def test_a_text_is_checked_once(prepare):
    assert prepare(NESTED_PAGES, n=1)[0] is prepare(NESTED_PAGES, n=2)[0]


@pytest.mark.parametrize(
    "text",
    [
        "{ ...a } fragment a on Query { ...b } fragment b on Query { ...a }",
        "{ ...missing }",
        "{ ... on Missing { id } }",
        "{ ... on String { id } }",
        "{ viewer { id { more } missing { more } } }",
        "{ viewer { } }",
        "type Extra { id: ID }",
        "{ forums { topics(first: " + "9" * 5000 + ") { nodes { id } } } }",
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_not_called_too_complex(prepare, text):
    with pytest.raises(InvalidDocument):
        prepare(text)


def test_an_error_has_the_line_and_column_that_the_library_would_give(prepare):
    text = "{\r\n viewer {\r id\n\n  missing\n}\n}"
    with pytest.raises(InvalidDocument) as invalid:
        prepare(text)
    assert invalid.value.errors[0].locations == [Source(text).get_location(text.index("missing"))]


def test_every_assumed_length_is_of_a_field_that_exists():
    for name in cost.LENGTHS:
        type_name, field = name.split(".")
        assert field in schema._schema.type_map[type_name].fields


async def test_a_page_size_out_of_range_is_bad_input_however_it_is_nested(admin, forum):
    assert (await failure(admin.query(NESTED_PAGES, n=1000))).field == "first"


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_every_transport_refuses_a_costly_operation(site, transport):
    text = NESTED_PAGES.replace("query($n: Int) {", "subscription($n: Int) { changes {") + "}"
    async with await (await site.guest()).subscribe(text, transport, n=100) as stream:
        # A client of multipart takes JSON too, and gets a refusal as that.
        result = await (stream.response.json() if transport == "multipart" else stream.result())
    assert result["errors"][0]["extensions"]["code"] == "TOO_COMPLEX"


async def test_a_refused_mutation_stores_nothing(site, admin):
    creations = " ".join(
        f'f{n}: createForum(input: {{title: "F"}}) {{ __typename }}' for n in range(101)
    )
    assert (await failure(admin.query(f"mutation {{ {creations} }}"))).code == "TOO_COMPLEX"
    assert await site.rows("forum") == 0
