"""native_parquet beside Spark's own Parquet reader and writer."""
