//! What was installed together with this program.

use std::path::{Path, PathBuf};

use ferrule_registry::has_package_extension;

fn own_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    // Some systems report the link through which it was started.
    let program =
        std::fs::read_link(&program).map_or(program.clone(), |it| program.with_file_name(it));
    program.parent().map(Path::to_owned)
}

/// The Python package `ferrule`, if this program is the one in its `bin`.
fn python_package() -> Option<PathBuf> {
    let package = own_folder()?.parent()?.to_owned();
    let is_ours = package.ends_with("ferrule") && package.join("__init__.py").is_file();
    is_ours.then_some(package)
}

/// The folder of the bundled connectors: in the wheel, or the program's own if it has the jar too.
fn connectors() -> Option<PathBuf> {
    match python_package() {
        Some(package) => Some(package.join("connectors")),
        None => own_folder().filter(|folder| folder.join("ferrule.jar").is_file()),
    }
}

/// The packages of the bundled connectors, each named after its data source.
pub fn bundled_connectors() -> Vec<PathBuf> {
    let entries = connectors().into_iter().flat_map(std::fs::read_dir);
    let mut paths = Vec::from_iter(entries.flatten().flatten().map(|entry| entry.path()));
    paths.retain(|path| has_package_extension(path));
    paths.sort();
    paths
}

/// The folders with the programs of the Python environment, which need not be activated.
pub fn python_programs() -> Vec<PathBuf> {
    let Some(site_packages) = python_package().and_then(|it| it.parent().map(Path::to_owned))
    else {
        return Vec::new();
    };
    // Up from `Lib\site-packages`, or from `lib/python3.x/site-packages`.
    let (levels, programs) = if cfg!(windows) {
        (2, "Scripts")
    } else {
        (3, "bin")
    };
    let programs = site_packages
        .ancestors()
        .nth(levels)
        .map(|it| it.join(programs));
    Vec::from_iter(programs.into_iter().chain([site_packages.join("ziglang")]))
}
