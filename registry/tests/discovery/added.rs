//! Packages that were given to Spark as files or jars, and the operator's settings.

use std::path::Path;

use ferrule_registry::{AddedFile, Error, Origin};
use url::Url;

use crate::fixture::Fixture;

fn manifest_url(jar: &Path) -> String {
    format!(
        "jar:{}!/spark-native-datasource.json",
        Url::from_file_path(jar).unwrap()
    )
}

#[test]
fn the_last_added_wins_over_all_others() {
    let mut fixture = Fixture::new();
    fixture.pack("packages/a.sparkpkg", &["x"], "configured");
    fixture.pack("packages/b.sparkpkg", &["x"], "configured, in conflict");
    fixture.add("mine", "é 2.SPARKPKG", 20, "second");
    fixture.add("default", "1.sparkpkg", 10, "first");
    assert_eq!(fixture.library("x").unwrap(), "second");
    fixture.add("default", "3.sparkpkg", 30, "third");
    fixture.add("mine", "4.zip", 40, "not a package by its name");
    fixture.add("another", "5.sparkpkg", 50, "another session's");
    assert_eq!(fixture.library("x").unwrap(), "third");
    assert_eq!(fixture.find("x").unwrap().origin, Origin::AddedFile);
}

#[test]
fn two_added_in_one_millisecond_conflict() {
    let mut fixture = Fixture::new();
    fixture.add("mine", "1.sparkpkg", 10, "one");
    fixture.add("mine", "2.sparkpkg", 10, "other");
    assert!(matches!(fixture.find("x"), Err(Error::Conflict { .. })));
}

#[test]
fn of_the_files_at_start_the_last_in_the_list_wins() {
    let conf = [
        ("spark.app.startTime", "10"),
        (
            "spark.files",
            "hdfs://node/b.sparkpkg,s3a://bucket/a.sparkpkg",
        ),
    ];
    let mut fixture = Fixture::with_conf(&conf);
    fixture.add("default", "b.sparkpkg", 10, "first");
    fixture.add("default", "a.sparkpkg", 10, "last");
    assert_eq!(fixture.library("x").unwrap(), "last");
}

#[test]
fn files_are_found_where_yarn_and_kubernetes_put_them() {
    let yarn = "spark.yarn.dist.files";
    for (key, uri, mode, place) in [
        (yarn, "hdfs://node/a.sparkpkg", "cluster", "work/a.sparkpkg"),
        (yarn, "file:/gone/a.sparkpkg#alias", "cluster", "work/alias"),
        (
            yarn,
            "file:$ROOT/my%20home/a.sparkpkg#alias",
            "client",
            "my home/a.sparkpkg",
        ),
        (
            yarn,
            "hdfs://node$ROOT/remote/a.sparkpkg",
            "client",
            "remote/a.sparkpkg",
        ),
        (
            yarn,
            "local:$ROOT/image/a.sparkpkg",
            "cluster",
            "image/a.sparkpkg",
        ),
        (
            "spark.files",
            "local://$ROOT/image/a.sparkpkg",
            "cluster",
            "image/a.sparkpkg",
        ),
    ] {
        let fixture = Fixture::with_conf(&[(key, uri), ("spark.submit.deployMode", mode)]);
        fixture.pack(
            "work/a.sparkpkg",
            &["x"],
            "a stranger in the working folder",
        );
        fixture.pack(place, &["x"], "library");
        assert_eq!(fixture.library("x").unwrap(), "library", "{uri}");
    }
}

/// Puts a jar on the class path, as `ADD JAR` does if it is `shared`, and returns what `x` then is.
fn add_jar(fixture: &mut Fixture, jar: &str, shared: bool, record: Option<(&str, i64)>) -> String {
    let path = fixture.pack(jar, &["x"], jar);
    let uri = format!(
        "spark://driver:1/jars/{}",
        path.file_name().unwrap().display()
    );
    let facts = &mut fixture.facts;
    facts.manifests.push(manifest_url(&path));
    facts
        .shared_manifests
        .extend(shared.then(|| manifest_url(&path)));
    facts.jars.extend(record.map(|(scope, time)| AddedFile {
        scope: scope.into(),
        uri,
        time,
    }));
    fixture.library("x").unwrap()
}

#[test]
fn the_last_jar_of_the_application_or_the_session_wins() {
    let fixture = &mut Fixture::new();
    for (jar, shared, record) in [
        ("class-path.jar", false, None),
        ("at-start.jar", false, Some(("default", 0))),
        ("by-sql.jar", true, Some(("default", 10))),
        ("artifact/at-start.jar", false, Some(("mine", 20))),
    ] {
        assert_eq!(add_jar(fixture, jar, shared, record), jar);
    }
}

#[test]
fn a_jar_that_an_isolated_session_has_shared_is_nobodys() {
    let fixture = &mut Fixture::new();
    add_jar(fixture, "server.jar", false, Some(("default", 0)));
    for (jar, record) in [
        ("of-a-closed-session.jar", None),
        ("stranger/server.jar", None),
        ("theirs.jar", Some(("another", 10))),
        ("maybe-mine.jar", Some(("mine", 20))),
    ] {
        assert_eq!(add_jar(fixture, jar, true, record), "server.jar");
    }
}

#[test]
fn a_streams_session_sees_what_its_parent_does() {
    let mut fixture = Fixture::new();
    fixture.facts.ancestors.push("parent".into());
    fixture.add("parent", "1.sparkpkg", 10, "artifact");
    fixture.add("parent", "2.sparkpkg", 20, "added later by SQL");
    fixture.add("mine", "1.sparkpkg", 30, "artifact");
    assert_eq!(fixture.library("x").unwrap(), "added later by SQL");
}

#[test]
fn anything_but_true_switches_lookup_and_loading_off() {
    let driver = Fixture::new();
    driver.pack("packages/x.sparkpkg", &["x"], "library");
    for value in ["false", " FALSE ", "flase"] {
        let fixture = Fixture::with_conf(&[("spark.sql.dataSource.native.enabled", value)]);
        fixture.install("jvm", "x", "library");
        assert!(fixture.short_names().is_empty());
        assert!(matches!(fixture.find("x"), Err(Error::Disabled { .. })));
        assert!(matches!(
            fixture.library_at(&driver.find("x").unwrap()),
            Err(Error::Disabled { .. })
        ));
    }
}

#[test]
fn the_allow_list_holds_on_every_node_for_every_origin() {
    let mut driver = Fixture::new();
    driver.pack("packages/y.sparkpkg", &["y"], "allowed");
    driver.add("mine", "x.sparkpkg", 10, "added");
    driver.install("jvm", "z", "installed");
    let list = format!(" {} ,", driver.find("y").unwrap().checksum.to_uppercase());

    let executor = Fixture::with_conf(&[("spark.ferrule.allowedChecksums", &list)]);
    assert_eq!(
        executor.library_at(&driver.find("y").unwrap()).unwrap(),
        "allowed"
    );
    for name in ["x", "z"] {
        assert!(matches!(
            executor.library_at(&driver.find(name).unwrap()),
            Err(Error::NotAllowed { .. })
        ));
    }
    let nothing_allowed = Fixture::with_conf(&[("spark.ferrule.allowedChecksums", "")]);
    nothing_allowed.install("jvm", "z", "installed");
    assert!(matches!(
        nothing_allowed.find("z"),
        Err(Error::NotAllowed { .. })
    ));
}
