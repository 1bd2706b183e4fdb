//! What the export macro does to a library, seen by compiling one.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use object::{Object, ObjectSection};

const SOURCE: &str = r#"
    #![forbid(unsafe_code)]
    use ferrule_sdk::prelude::*;

    pub struct Idle;

    impl DataSource for Idle {
        fn new(_: &Options) -> Result<Self> {
            Ok(Self)
        }
    }

    export!(init = || Ok(()), "first" => Idle, "second" => Idle);
"#;

/// The latest build of the SDK in `folder`. Cargo has just made sure that one is up to date.
fn sdk(folder: &Path) -> PathBuf {
    let is_sdk = |name: &str| name.starts_with("libferrule_sdk-") && name.ends_with(".rlib");
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let builds = files.filter(|file| file.file_name().to_str().is_some_and(is_sdk));
    let latest = builds.max_by_key(|file| file.metadata().unwrap().modified().unwrap());
    latest.unwrap().path()
}

/// Calls the compiler itself, since Cargo would build all dependencies again for another `panic`.
fn compile(folder: &Path, panic: &str) -> Output {
    fs::write(folder.join("idle.rs"), SOURCE).unwrap();
    let this_test = env::current_exe().unwrap();
    let dependencies = this_test.parent().unwrap();
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .arg(folder.join("idle.rs"))
        .args(["--edition=2024", "--crate-type=cdylib", "-Dwarnings"])
        .arg(format!("-Cpanic={panic}"))
        .arg(format!("--out-dir={}", folder.display()))
        .arg(format!("-Ldependency={}", dependencies.display()))
        .arg(format!(
            "--extern=ferrule_sdk={}",
            sdk(dependencies).display()
        ))
        .output()
        .unwrap()
}

#[test]
fn a_library_exports_only_the_entry_point_and_records_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let output = compile(folder.path(), "unwind");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let bytes = fs::read(folder.path().join(format!("{DLL_PREFIX}idle{DLL_SUFFIX}"))).unwrap();
    let library = object::File::parse(&*bytes).unwrap();
    let (entry_point, section) = match library {
        object::File::MachO64(_) => ("_spark_ds_init", "__ferrule"),
        _ => ("spark_ds_init", ".ferrule"),
    };
    let exports = library.exports().unwrap().map(Result::unwrap);
    let symbols = Vec::from_iter(exports.map(|it| it.name().into_name().map(<[u8]>::to_vec)));
    assert_eq!(symbols, [Some(entry_point.into())]);
    let names = library.section_by_name(section).unwrap().data().unwrap();
    assert_eq!(names, b"first\0second\0");
}

#[test]
fn a_library_that_would_abort_does_not_compile() {
    let output = compile(tempfile::tempdir().unwrap().path(), "abort");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success());
    assert!(
        errors.contains("error: a data source needs `panic = \"unwind\"`"),
        "{errors}"
    );
}
