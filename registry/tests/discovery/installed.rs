//! Installed libraries.

use std::fs;

use ferrule_registry::Error;

use crate::fixture::Fixture;

#[test]
fn the_first_regular_file_wins_in_any_letter_case() {
    let fixture = Fixture::new();
    fixture.install("other/lib", "ignored", "not under a bin folder");
    fixture.install("prefix/lib", "my_source", "by PATH");
    assert_eq!(fixture.short_names(), ["my_source"]);
    assert_eq!(fixture.library("My_Source").unwrap(), "by PATH");
    assert_eq!(fixture.find("My_Source").unwrap().name, "my_source");

    let first = fixture.install("jvm", "my_source", "by java.library.path");
    assert_eq!(
        fixture.library("my_source").unwrap(),
        "by java.library.path"
    );

    fs::remove_file(&first).unwrap();
    fs::create_dir(&first).unwrap();
    assert_eq!(fixture.library("my_source").unwrap(), "by PATH");
}

#[test]
fn a_library_installed_just_after_a_lookup_is_seen() {
    let fixture = Fixture::new();
    for count in 1..=20 {
        fixture.install("jvm", &format!("source{count}"), "");
        assert_eq!(fixture.short_names().len(), count);
    }
}

#[test]
fn a_name_is_never_read_as_a_path() {
    let fixture = Fixture::new();
    for name in ["a-b", "a.b", "a/b", ""] {
        fixture.install("jvm", name, "");
        assert_eq!(
            fixture.find(name),
            Err(Error::UnknownName {
                provider: name.into()
            })
        );
    }
    assert!(fixture.short_names().is_empty());
}

#[test]
fn the_checksum_is_sha256_in_hex() {
    let fixture = Fixture::new();
    fixture.install("jvm", "x", "abc");
    let expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(fixture.find("x").unwrap().checksum, expected);
}

#[test]
fn another_node_needs_the_same_build_somewhere_on_its_path() {
    let (driver, executor) = (Fixture::new(), Fixture::new());
    let on_driver = driver.install("jvm", "x", "build 1");
    let location = driver.find("x").unwrap();
    fs::remove_file(on_driver).unwrap();

    executor.install("jvm", "x", "build 2");
    assert!(
        matches!(executor.library_at(&location), Err(Error::LibraryNotFound { checksum, .. }) if checksum == location.checksum)
    );
    executor.install("prefix/lib", "x", "build 1");
    assert_eq!(executor.library_at(&location).unwrap(), "build 1");
}
