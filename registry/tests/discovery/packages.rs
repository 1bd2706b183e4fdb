//! Configured packages: listing, precedence and unpacking.

use std::fs;

use ferrule_registry::{Error, POOL_SIZE};
use url::Url;

use crate::fixture::{Fixture, MANIFEST};

#[test]
fn a_name_matches_in_any_case_and_keeps_the_manifests_spelling() {
    let fixture = Fixture::new();
    fixture.pack("packages/a.sparkpkg", &["MySource", "Other"], "library");
    assert_eq!(fixture.short_names(), ["MySource", "Other"]);
    assert_eq!(fixture.find("MYSOURCE").unwrap().name, "MySource");
    assert_eq!(fixture.temp_files(), 0, "a lookup unpacks nothing");
    assert_eq!(fixture.library("other").unwrap(), "library");
}

#[test]
fn the_setting_takes_files_folders_and_file_uris() {
    let mut fixture = Fixture::new();
    let file = fixture.pack("any name.zip", &["file"], "");
    let by_uri = fixture.pack("é x/uri.sparkpkg", &["uri"], "");
    fixture.pack("packages/direct.sparkpkg", &["direct"], "");
    fixture.pack("packages/other.zip", &["other_extension"], "");
    fixture.pack("packages/deeper/deep.sparkpkg", &["deep"], "");
    let uri = Url::from_file_path(by_uri).unwrap();
    fixture.facts.paths = format!(
        " {} ,,s3a://bucket/x,/missing,{uri},{}",
        file.display(),
        fixture.facts.paths
    );
    assert_eq!(fixture.short_names(), ["direct", "file", "uri"]);
}

#[test]
fn equal_packages_are_one_and_different_ones_conflict() {
    let fixture = Fixture::new();
    let first = fixture.pack("packages/b.sparkpkg", &["x", "y"], "build 1");
    fixture.pack("packages/a.sparkpkg", &["x", "y"], "build 1");
    assert_eq!(fixture.library("x").unwrap(), "build 1");

    let second = fixture.pack("packages/a.sparkpkg", &["X"], "build 2");
    let packages = format!("{}, {}", second.display(), first.display());
    assert_eq!(
        fixture.find("x"),
        Err(Error::Conflict {
            name: "x".into(),
            packages
        })
    );
    assert_eq!(fixture.library("y").unwrap(), "build 1");
}

#[test]
fn a_package_beats_an_installed_library_which_beats_a_broken_package() {
    let fixture = Fixture::new();
    let manifest = |version| format!(r#"{{"abiVersion": {version}, "dataSources": ["x"]}}"#);
    fixture.write("packages/0.sparkpkg", "not a zip");
    assert!(matches!(fixture.find("x"), Err(Error::UnknownName { .. })));
    fixture.zip("packages/1.sparkpkg", &[(MANIFEST, &manifest(1))]);
    assert!(matches!(
        fixture.find("x"),
        Err(Error::InvalidPackage { .. })
    ));
    fixture.zip("packages/2.sparkpkg", &[(MANIFEST, &manifest(2))]);
    assert!(
        matches!(fixture.find("x"), Err(Error::PackageVersion { version, .. }) if version == "2")
    );
    fixture.install("jvm", "x", "installed");
    assert_eq!(fixture.library("x").unwrap(), "installed");
    fixture.pack("packages/3.sparkpkg", &["x"], "packaged");
    assert_eq!(fixture.library("x").unwrap(), "packaged");
}

#[test]
fn a_package_without_this_platform_wins_and_fails_at_load() {
    let fixture = Fixture::new();
    fixture.install("jvm", "x", "installed");
    let manifest = r#"{"abiVersion": 1, "dataSources": ["x"], "libraries": {"osx-b": "lib", "linux-a": "lib"}}"#;
    fixture.zip("packages/x.sparkpkg", &[(MANIFEST, manifest), ("lib", "")]);
    let error = fixture.library_at(&fixture.find("x").unwrap()).unwrap_err();
    assert!(
        matches!(error, Error::PackagePlatform { platform, platforms, .. } if platform == "test-cpu" && platforms == "linux-a, osx-b")
    );
}

#[test]
fn a_location_names_one_build_whatever_replaces_its_file() {
    let fixture = Fixture::new();
    let build = |library| {
        fixture.pack("packages/x.sparkpkg", &["x"], library);
        fixture.find("x").unwrap()
    };
    let (never_used, used) = (build("build 1"), build("build 2"));
    assert_eq!(fixture.library_at(&used).unwrap(), "build 2");
    assert_eq!(fixture.library_at(&build("build 3")).unwrap(), "build 3");
    assert_eq!(fixture.library_at(&used).unwrap(), "build 2");
    assert!(
        matches!(fixture.library_at(&never_used), Err(Error::PackageNotFound { file_name, .. }) if file_name == "x.sparkpkg")
    );
}

#[test]
fn a_package_is_unpacked_once_and_removed_at_the_end() {
    let fixture = Fixture::new();
    fixture.pack("packages/x.sparkpkg", &["x"], "library");
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(fixture.library("x").unwrap(), "library"));
        }
    });
    assert_eq!(fixture.temp_files(), 1);
    #[cfg(unix)]
    for folder in fs::read_dir(fixture.path("temp")).unwrap() {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&folder.unwrap().metadata().unwrap()) & 0o777,
            0o700
        );
    }
    fixture.application.remove_files();
    assert_eq!(fixture.temp_files(), 0);
}

#[test]
fn names_past_the_pool_are_still_found() {
    let fixture = Fixture::new();
    let names: Vec<String> = (0..=POOL_SIZE)
        .map(|number| format!("source{number}"))
        .collect();
    fixture.pack(
        "packages/many.sparkpkg",
        &Vec::from_iter(names.iter().map(String::as_str)),
        "library",
    );
    assert_eq!(fixture.short_names().len(), POOL_SIZE);
    assert_eq!(fixture.library(&names[POOL_SIZE]).unwrap(), "library");
}
