import clumps
from tests.api_reference import PAGE, page


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == page(), "run: python -m tests.api_reference"


def test_every_public_name_has_a_docstring():
    assert [name for name in clumps.__all__ if not getattr(clumps, name).__doc__] == []
