//! The cost of lookups and of checksums.
#![allow(missing_docs, reason = "criterion's macros generate public functions")]

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ferrule_registry::*;

struct NoNetwork;

impl Network for NoNetwork {
    fn serve(&self, _: &Path) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn fetch(&self, _: &str, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// A new process in local mode, which also searches this machine's library folders.
fn cold_application(folder: &Path) -> Arc<Application> {
    let registry = Arc::new(Registry::new(Environment {
        platform: Platform::detect("linux", "x86_64"),
        library_path: folder.into(),
        program_path: std::env::var_os("PATH").unwrap_or_default(),
        temp_folder: folder.into(),
    }));
    let settings = Settings::new(&Default::default(), folder.into(), folder.into());
    Arc::new(Application::new(registry, settings, Box::new(NoNetwork)))
}

fn cold_session(folder: &Path) -> Session {
    Session::new(cold_application(folder))
}

fn configured(folder: &Path) -> SessionFacts {
    SessionFacts {
        paths: folder.display().to_string(),
        ..SessionFacts::default()
    }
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
        let facts = configured(packages.path());
        let session = cold_session(scratch.path());
        let mut group = criterion.benchmark_group(format!("{count} packages"));
        group.bench_function("short names, first time", |bencher| {
            bencher.iter(|| cold_session(scratch.path()).short_names(&facts))
        });
        group.bench_function("short names", |bencher| {
            bencher.iter(|| session.short_names(&facts))
        });
        group.bench_function("find", |bencher| {
            bencher.iter(|| session.find(&facts, "source0").unwrap())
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
    let find = |session: &Session| session.find(&SessionFacts::default(), "large").unwrap();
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
