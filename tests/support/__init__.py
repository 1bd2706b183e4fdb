"""What the tests share: the Spark session, the test libraries and the assertions."""

import pytest

pytest.register_assert_rewrite("support.errors", "support.journal", "support.values")
