"""What the tests of native_jsonl share."""
