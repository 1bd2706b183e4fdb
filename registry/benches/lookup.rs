//! The cost of lookups and of checksums.
#![allow(missing_docs, reason = "criterion's macros generate public functions")]

use std::fs;
use std::path::Path;
use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ferrule_registry::{Environment, Platform, Registry, Session, SessionSettings, pack};

/// A session of a new registry, which also searches this machine's library folders.
fn cold_session(folder: &Path) -> Session {
    Session::new(Arc::new(Registry::new(Environment {
        platform: Platform::detect("linux", "x86_64"),
        library_path: folder.into(),
        program_path: std::env::var_os("PATH").unwrap_or_default(),
        temp_folder: folder.into(),
    })))
}

fn lookup(criterion: &mut Criterion) {
    for count in [1, 100, 1000] {
        let (packages, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let library = scratch.path().join("library");
        fs::write(&library, "not loaded").unwrap();
        for name in (0..count).map(|number| format!("source{number}")) {
            let package = packages.path().join(&name).with_extension("sparkpkg");
            pack(
                &package,
                &[&name],
                &[(Platform::detect("linux", "x86_64"), &library)],
            )
            .unwrap();
        }
        let settings = SessionSettings {
            paths: packages.path().display().to_string(),
        };
        let session = cold_session(scratch.path());
        let mut group = criterion.benchmark_group(format!("{count} packages"));
        group.bench_function("short names, first time", |bencher| {
            bencher.iter(|| cold_session(scratch.path()).short_names(&settings))
        });
        group.bench_function("short names", |bencher| {
            bencher.iter(|| session.short_names(&settings))
        });
        group.bench_function("find", |bencher| {
            bencher.iter(|| session.find(&settings, "source0").unwrap())
        });
    }
}

fn checksum(criterion: &mut Criterion) {
    const BYTES: usize = 64 << 20;
    let folder = tempfile::tempdir().unwrap();
    let file_name = format!(
        "{}spark_datasource_large{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    );
    fs::write(folder.path().join(file_name), vec![1; BYTES]).unwrap();
    let find = |session: &Session| session.find(&SessionSettings::default(), "large").unwrap();
    let session = cold_session(folder.path());
    let mut group = criterion.benchmark_group("checksum of 64 MiB");
    group.bench_function("unchanged", |bencher| bencher.iter(|| find(&session)));
    group
        .sample_size(20)
        .throughput(Throughput::Bytes(BYTES as u64));
    group.bench_function("first time", |bencher| {
        bencher.iter(|| find(&cold_session(folder.path())))
    });
}

criterion_group!(benches, lookup, checksum);
criterion_main!(benches);
