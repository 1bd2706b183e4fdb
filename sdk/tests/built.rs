//! What the export macro does to a library, seen in the crate `idle`, which Cargo builds first.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use object::{Object, ObjectSection};

fn dependencies() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().into()
}

/// Calls the compiler itself, since Cargo would build all dependencies again for another `panic`.
/// The folder may hold many builds of the SDK, and `idle` leads to the one that it was made with.
fn check_an_export(panic: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("again.rs");
    fs::write(&source, r#"idle::export!("again" => idle::Idle);"#).unwrap();
    let idle = dependencies().join("libferrule_idle.rlib");
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .arg(source)
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata"])
        .args(["-Dwarnings", &format!("-Cpanic={panic}")])
        .arg(format!("--out-dir={}", folder.path().display()))
        .arg(format!("-Ldependency={}", dependencies().display()))
        .arg(format!("--extern=idle={}", idle.display()))
        .output()
        .unwrap();
    let errors = || String::from_utf8_lossy(&output.stderr).into();
    output.status.success().then_some(()).ok_or_else(errors)
}

#[test]
fn a_library_exports_only_the_entry_points_and_records_its_names() {
    let file = dependencies().join(format!("{DLL_PREFIX}ferrule_idle{DLL_SUFFIX}"));
    let bytes = fs::read(file).unwrap();
    let library = object::File::parse(&*bytes).unwrap();
    let (prefix, section) = match library {
        object::File::MachO64(_) => ("_", "__ferrule"),
        _ => ("", ".ferrule"),
    };
    let exports = library.exports().unwrap().map(Result::unwrap);
    let mut symbols = Vec::from_iter(exports.map(|it| it.name().into_name().map(<[u8]>::to_vec)));
    symbols.sort();
    let expected =
        ["ferrule_init", "spark_ds_init"].map(|it| Some(format!("{prefix}{it}").into_bytes()));
    assert_eq!(symbols, expected);
    let names = library.section_by_name(section).unwrap().data().unwrap();
    assert_eq!(names, b"first\0second\0");
}

#[test]
fn a_library_that_would_abort_does_not_compile() {
    assert_eq!(check_an_export("unwind"), Ok(()));
    let errors = check_an_export("abort").unwrap_err();
    assert!(
        errors.contains("error: a data source needs `panic = \"unwind\"`"),
        "{errors}"
    );
}
