"""The examples in the manual, so that tests can run them."""

import re

from tests.support.processes import ROOT


def code_blocks(page, language):
    """The fenced blocks of docs/<page> in that language."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
