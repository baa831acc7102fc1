from readmark.schema import schema
from tests.support.processes import ROOT


def test_the_committed_schema_is_the_one_that_is_served():
    assert (ROOT / "schema.graphql").read_text() == f"{schema}\n"
