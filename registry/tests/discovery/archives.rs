//! Packages as people zip them, and those that must not be unpacked.

use std::fs::{self, File};

use ferrule_registry::Error;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::fixture::{Fixture, MANIFEST};

const PACKAGE: &str = "packages/x.sparkpkg";

fn manifest(library: &str) -> String {
    format!(
        "{:#}",
        json!({"abiVersion": 1, "dataSources": ["x"], "libraries": {"test-cpu": library}})
    )
}

/// Why the one package of a fixture is not used.
fn complaint(fixture: &Fixture) -> String {
    assert!(fixture.library("x").is_err());
    assert_eq!(fixture.temp_files(), 0);
    fixture
        .session
        .list(&fixture.facts, &Default::default(), |_| Ok("C"))
        .remove(0)
        .reason
        .unwrap()
}

#[test]
fn untidy_packages_load_like_clean_ones() {
    let clean = manifest("bin/lib");
    let from_notepad = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let (wrapped, dotted, windows) = (
        format!("my source/{MANIFEST}"),
        format!("./{MANIFEST}"),
        format!("x\\{MANIFEST}"),
    );
    let finders_twin = format!("__MACOSX/my source/._{MANIFEST}");
    let cases: [&[(&str, &str)]; 6] = [
        &[(MANIFEST, &from_notepad), ("bin/lib", "library")],
        &[
            ("my source/", ""),
            (&wrapped, &clean),
            (&finders_twin, "junk"),
            ("my source/bin/lib", "library"),
            (".DS_Store", ""),
        ],
        &[("./", ""), (&dotted, &clean), ("./bin//lib", "library")],
        &[
            (&windows, &clean),
            ("x\\bin\\", ""),
            ("x\\bin\\lib", "library"),
        ],
        &[(MANIFEST, &manifest(".\\bin\\lib")), ("bin/lib", "library")],
        &[
            (MANIFEST, &manifest("caf\u{e9}/lib")),
            ("cafe\u{301}/lib", "library"),
        ],
    ];
    for entries in cases {
        let fixture = Fixture::new();
        fixture.zip("packages/X.SPARKPKG", entries);
        assert_eq!(
            fixture.library("x").as_deref(),
            Ok("library"),
            "{entries:?}"
        );
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    let clean = manifest("lib");
    let (in_a, in_b, deep) = (
        format!("a/{MANIFEST}"),
        format!("b/{MANIFEST}"),
        format!("a/b/{MANIFEST}"),
    );
    let large = clean.clone() + &" ".repeat(1 << 20);
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[(&in_a, &clean), (&in_b, &clean)], "only in a/ and b/"),
        (&[(&deep, &clean), ("a/b/lib", "")], "only in a/b/"),
        (&[("lib", "")], "has no spark-native-datasource.json"),
        (
            &[(MANIFEST, "{\n  \"abiVersion\": 1,\n}")],
            "line 3 column 1",
        ),
        (
            &[(MANIFEST, &clean), ("lib", "one"), ("./lib", "other")],
            "lib and ./lib name the same file",
        ),
        (
            &[(MANIFEST, &clean), ("lib", ""), ("../escape", "")],
            "../escape points outside",
        ),
        (
            &[(MANIFEST, &large), ("lib", "")],
            "larger than 1048576 bytes",
        ),
    ];
    for (entries, expected) in cases {
        let fixture = Fixture::new();
        fixture.zip(PACKAGE, entries);
        let complaint = complaint(&fixture);
        assert!(complaint.contains(expected), "{complaint}");
    }
}

fn zip_with_link(fixture: &Fixture, target: &str) {
    let entries = [
        (MANIFEST, &*manifest("bin/lib")),
        ("bin/lib", "library"),
        ("bin/deps/libz.so.1.3", "zlib"),
        ("other/lib", ""),
    ];
    let file = File::options()
        .read(true)
        .write(true)
        .open(fixture.zip(PACKAGE, &entries))
        .unwrap();
    let mut zip = ZipWriter::new_append(file).unwrap();
    zip.add_symlink("bin/libz.so.1", target, SimpleFileOptions::DEFAULT)
        .unwrap();
    zip.finish().unwrap();
}

#[test]
fn the_files_beside_the_library_come_with_it() {
    let fixture = Fixture::new();
    zip_with_link(&fixture, "../bin/deps/libz.so.1.3");
    let location = fixture.find("x").unwrap();
    let library = fixture.application.materialize(&location).unwrap().path;
    let folder = library.parent().unwrap();
    assert!(folder.ends_with(&location.checksum));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
    for file in ["deps/libz.so.1.3", "libz.so.1"].map(|name| folder.join(name)) {
        assert!(!file.is_symlink());
        assert_eq!(fs::read_to_string(file).unwrap(), "zlib");
    }
}

#[test]
fn a_link_cannot_leave_the_package_or_loop() {
    for target in ["/bin/lib", "../../bin/lib", "libz.so.1", "missing"] {
        let fixture = Fixture::new();
        zip_with_link(&fixture, target);
        let error = fixture.library("x").unwrap_err();
        assert!(
            matches!(&error, Error::InvalidPackagedLibrary { reason, .. } if reason.contains("bin/libz.so.1")),
            "{error}"
        );
        assert_eq!(fixture.temp_files(), 0);
    }
}

#[test]
fn too_many_entries_and_large_files_that_are_no_zip_are_refused() {
    let fixture = Fixture::new();
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    (0..=100_000).for_each(|number| {
        zip.add_directory(number.to_string(), SimpleFileOptions::DEFAULT)
            .unwrap()
    });
    fs::write(fixture.path(PACKAGE), zip.finish().unwrap().into_inner()).unwrap();
    assert!(complaint(&fixture).contains("100001 entries"));

    File::create(fixture.path(PACKAGE))
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    assert!(complaint(&fixture).contains("not a zip file"));
}

/// Gives each entry of the package but the first, which is the manifest, a size in the index.
fn claim_size(fixture: &Fixture, size: u32) {
    let mut bytes = fs::read(fixture.path(PACKAGE)).unwrap();
    let headers: Vec<usize> = (0..bytes.len())
        .filter(|&at| bytes[at..].starts_with(b"PK\x01\x02"))
        .collect();
    headers[1..]
        .iter()
        .for_each(|at| bytes[at + 24..at + 28].copy_from_slice(&size.to_le_bytes()));
    fs::write(fixture.path(PACKAGE), bytes).unwrap();
}

#[test]
fn the_unpacked_size_is_limited_before_anything_is_written_and_cannot_be_understated() {
    let fixture = Fixture::new();
    let manifest = manifest("0");
    fixture.zip(
        PACKAGE,
        &[
            (MANIFEST, &manifest),
            ("0", "library"),
            ("1", ""),
            ("2", ""),
            ("3", ""),
            ("4", ""),
        ],
    );
    claim_size(&fixture, u32::MAX - 1);
    assert!(
        fixture
            .library("x")
            .unwrap_err()
            .to_string()
            .contains("more than 17179869184")
    );

    fixture.zip(PACKAGE, &[(MANIFEST, &manifest), ("0", "library")]);
    claim_size(&fixture, 3);
    assert!(matches!(
        fixture.library("x"),
        Err(Error::InvalidPackagedLibrary { .. })
    ));
    assert_eq!(fixture.temp_files(), 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_entry_name_leaves_the_folder(name in r"(\.\./|\.\.\\|\./|/|\\|a/|C:|\. /){0,5}marker") {
        let fixture = Fixture::new();
        fixture.zip(PACKAGE, &[(MANIFEST, &manifest("lib")), ("lib", "library"), (&name, "")]);
        let Ok(location) = fixture.find("x") else { return Ok(()) };
        let mut folder = fixture.application.materialize(&location).unwrap().path.with_file_name("");
        while folder.join("a").is_dir() {
            folder.push("a");
        }
        prop_assert!(folder.join("marker").is_file());
    }
}
