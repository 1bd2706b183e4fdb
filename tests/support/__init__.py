"""What the tests share: the Spark session, the test libraries and the assertions."""

import pytest

pytest.register_assert_rewrite(
    "support.domains",
    "support.errors",
    "support.journal",
    "support.plans",
    "support.source",
    "support.streams",
    "support.values",
)
