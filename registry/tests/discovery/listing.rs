//! The listing of sources.

use std::collections::HashMap;
use std::io::{Seek, read_to_string};

use ferrule_registry::Status::{Available, Hidden, Ignored};

use crate::fixture::Fixture;

#[test]
fn every_file_is_listed_with_what_becomes_of_it() {
    let mut fixture = Fixture::new();
    fixture.add("mine", "added.sparkpkg", 10, "C");
    fixture.pack("packages/1.sparkpkg", &["x", "csv", "clash"], "C");
    fixture.pack("packages/2.sparkpkg", &["clash"], "C");
    fixture.pack("packages/3.sparkpkg", &["text"], "no library");
    fixture.write("packages/4.sparkpkg", "no zip");
    fixture.write("packages/5.sparkpkg/unzipped", "");
    fixture.install("jvm", "x", "C");
    fixture.facts.paths += ",hdfs://node/x";

    let rivals = HashMap::from([("csv".to_owned(), "Java".to_owned())]);
    let rows = fixture
        .session
        .list(&fixture.facts, &rivals, |mut library| {
            library.rewind().unwrap();
            let content = read_to_string(library).unwrap();
            if content == "C" {
                Ok("C")
            } else {
                Err(content)
            }
        });
    let expected = [
        (Some("x"), Available, ""),
        (Some("x"), Hidden, "added.sparkpkg comes first"),
        (Some("csv"), Hidden, "a Java data source has this name"),
        (Some("clash"), Ignored, "Different packages"),
        (Some("clash"), Ignored, "Different packages"),
        (Some("text"), Ignored, "no library"),
        (None, Ignored, "not a zip file"),
        (None, Ignored, "a folder"),
        (Some("x"), Hidden, "added.sparkpkg comes first"),
        (None, Ignored, "ADD FILE"),
    ];
    assert_eq!(rows.len(), expected.len());
    for (row, (name, status, reason)) in rows.iter().zip(expected) {
        assert_eq!((row.name.as_deref(), row.status), (name, status), "{row:?}");
        assert!(
            row.reason.as_deref().unwrap_or_default().contains(reason),
            "{row:?}"
        );
    }
    assert_eq!(
        (rows[0].checksum.clone(), rows[0].interface),
        (Some(fixture.find("x").unwrap().checksum), Some("C"))
    );
    assert_eq!(fixture.temp_files(), 0);
}
