//! How a package reaches a node that cannot see the driver's path.

use std::fs;
use std::path::PathBuf;

use ferrule_registry::{Error, Found, Session};

use crate::fixture::{Fixture, path_of};

fn cluster_driver() -> Fixture {
    Fixture::with_conf(&[("spark.master", "spark://master:7077")])
}

fn served_file(found: &Found) -> PathBuf {
    path_of(found.location.url.as_ref().unwrap())
}

#[test]
fn the_first_copy_with_the_right_checksum_is_taken() {
    let mut driver = Fixture::new();
    let package = driver.add("mine", "x.sparkpkg", 10, "right");
    let location = driver.find("x").unwrap();
    fs::remove_file(package).unwrap();
    for folder in ["files/mine", "files", "files/a-clone", "work"] {
        let executor = Fixture::new();
        for decoy in ["files/mine", "files", "files/another", "work"] {
            executor.pack(&format!("{decoy}/x.sparkpkg"), &["x"], "wrong");
        }
        assert!(matches!(
            executor.library_at(&location),
            Err(Error::PackageNotFound { .. })
        ));
        executor.pack(&format!("{folder}/x.sparkpkg"), &["x"], "right");
        assert_eq!(executor.library_at(&location).unwrap(), "right", "{folder}");
    }
}

#[test]
fn the_driver_serves_each_build_that_is_in_use() {
    let driver = cluster_driver();
    let build = |library| {
        let package = driver.pack("packages/é x.sparkpkg", &["x"], library);
        (driver.session.find(&driver.facts, "x").unwrap(), package)
    };
    let ((first, _), (second, package)) = (build("build 1"), build("build 2"));
    fs::remove_file(package).unwrap();
    assert!(served_file(&first).ends_with(format!("é x.sparkpkg.{}", first.location.checksum)));

    let executor = Fixture::new();
    assert_eq!(executor.library_at(&first.location).unwrap(), "build 1");
    assert_eq!(executor.library_at(&second.location).unwrap(), "build 2");
    assert_eq!(executor.temp_files(), 2, "the downloads are gone");
}

#[test]
fn a_served_copy_with_another_checksum_is_refused() {
    let driver = cluster_driver();
    let package = driver.pack("packages/x.sparkpkg", &["x"], "build 1");
    let found = driver.session.find(&driver.facts, "x").unwrap();
    driver.pack("packages/x.sparkpkg", &["x"], "build 2");
    fs::copy(package, served_file(&found)).unwrap();
    let executor = Fixture::new();
    let error = executor.library_at(&found.location).unwrap_err();
    assert!(error.to_string().contains("another checksum"), "{error}");
    assert_eq!(executor.temp_files(), 0);
}

#[test]
fn one_copy_lives_as_long_as_a_session_or_a_table_needs_it() {
    let driver = cluster_driver();
    driver.pack("packages/x.sparkpkg", &["x"], "library");
    let sessions: Vec<Session> = (0..8)
        .map(|_| Session::new(driver.application.clone()))
        .collect();
    let mut tables: Vec<Found> = std::thread::scope(|scope| {
        let lookups: Vec<_> = sessions
            .iter()
            .map(|session| scope.spawn(|| session.find(&driver.facts, "x").unwrap()))
            .collect();
        lookups
            .into_iter()
            .map(|lookup| lookup.join().unwrap())
            .collect()
    });
    let copy = served_file(&tables[0]);
    assert!(tables.iter().all(|table| served_file(table) == copy));

    tables.clear();
    assert!(copy.exists());
    let table = sessions[0].find(&driver.facts, "x").unwrap();
    drop(sessions);
    assert!(copy.exists());
    drop(table);
    assert!(!copy.exists());
}

#[test]
fn a_library_that_did_not_load_gives_its_space_back() {
    let fixture = Fixture::new();
    fixture.pack("packages/x.sparkpkg", &["x"], "library");
    let location = fixture.find("x").unwrap();
    fixture
        .application
        .discard(&fixture.application.materialize(&location).unwrap());
    assert_eq!(fixture.temp_files(), 0);
    assert_eq!(fixture.library("x").unwrap(), "library");
}
