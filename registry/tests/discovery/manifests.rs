//! The rules of a manifest.

use std::fs;

use ferrule_registry::Error;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::{Fixture, MANIFEST};

fn library_with(field: &str, value: Value) -> Result<String, Error> {
    let mut manifest =
        json!({"abiVersion": 1, "dataSources": ["x"], "libraries": {"test-cpu": "a/lib"}});
    manifest[field] = value;
    let fixture = Fixture::new();
    fixture.zip(
        "packages/x.sparkpkg",
        &[
            (MANIFEST, &manifest.to_string()),
            ("a/", ""),
            ("a/lib", "library"),
        ],
    );
    fixture.library("x")
}

#[test]
fn unknown_fields_are_ignored() {
    assert_eq!(
        library_with("functions", json!([{"name": "f"}])).unwrap(),
        "library"
    );
}

#[test]
fn an_invalid_field_is_named() {
    for (field, value, named) in [
        ("abiVersion", json!(null), "abiVersion"),
        ("abiVersion", json!(0), "abiVersion"),
        ("abiVersion", json!("1"), "abiVersion"),
        ("abiVersion", json!(1.5), "abiVersion"),
        ("abiVersion", json!(1_u64 << 32 | 1), "abiVersion"),
        ("dataSources", json!(["x", ""]), "dataSources"),
        ("dataSources", json!(["x", 1]), "dataSources"),
        ("dataSources", json!(["x", "a\0b"]), "dataSources"),
        ("libraries", json!({}), "libraries"),
        ("libraries", json!(["a/lib"]), "libraries"),
        ("libraries", json!({"test-cpu": 1}), "libraries.test-cpu"),
        ("libraries", json!({"test-cpu": "a/"}), "a/"),
        (
            "libraries",
            json!({"test-cpu": "a/lib", "other-cpu": "b/lib"}),
            "b/lib",
        ),
    ] {
        let outcome = library_with(field, value);
        assert!(
            matches!(&outcome, Err(Error::InvalidPackage { reason, .. }) if reason.contains(named)),
            "{named}: {outcome:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_package_gives_its_library_or_an_error_and_harms_no_other(at: prop::sample::Index, flip in 1..=255_u8, cut: bool) {
        let fixture = Fixture::new();
        fixture.pack("packages/good.sparkpkg", &["good"], "good library");
        let damaged = fixture.pack("packages/damaged.sparkpkg", &["damaged"], "damaged library");
        let mut bytes = fs::read(&damaged).unwrap();
        let at = at.index(bytes.len());
        if cut { bytes.truncate(at) } else { bytes[at] ^= flip }
        fs::write(damaged, bytes).unwrap();

        prop_assert_eq!(fixture.library("good").unwrap(), "good library");
        if let Ok(library) = fixture.library("damaged") {
            prop_assert_eq!(library, "damaged library");
        }
    }
}
