//! `native_jsonl`.
