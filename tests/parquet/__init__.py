"""What the tests of native_parquet share."""
