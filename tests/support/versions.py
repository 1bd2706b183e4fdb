"""The Spark under test."""

import pyspark
import pytest

SPARK = tuple(map(int, pyspark.__version__.split(".")[:2]))


def since(*version: int) -> pytest.MarkDecorator:
    return pytest.mark.skipif(version > SPARK, reason=f"Spark {pyspark.__version__} lacks this")
