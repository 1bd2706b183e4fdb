//! What a library needs of the node that loads it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use object::BinaryFormat;
use serde::Serialize;

use super::{Binary, Glibc, elf, part_for};

/// What every installation of a system has, by the start of the name in lower case.
#[rustfmt::skip]
const LINUX: &[&str] = &[
    "ld-linux", "ld-musl-", "ld64.so.", "libc.so.", "libdl.so.", "libgcc_s.so.", "libm.so.",
    "libpthread.so.", "libresolv.so.", "librt.so.", "libutil.so.",
];
const MACOS: &[&str] = &["/usr/lib/", "/system/library/"];
#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "advapi32.", "api-ms-win-", "bcrypt.", "bcryptprimitives.", "crypt32.", "dbghelp.",
    "iphlpapi.", "kernel32.", "msvcrt.", "ncrypt.", "ntdll.", "ole32.", "oleaut32.", "secur32.",
    "shell32.", "ucrtbase.", "user32.", "userenv.", "vcruntime140", "ws2_32.",
];

/// The ways to say "the folder of this library".
const OWN_FOLDER: [&str; 3] = ["$ORIGIN", "${ORIGIN}", "@loader_path"];

#[derive(Serialize)]
pub struct Needs {
    /// The oldest glibc that loads the library and its packed dependencies.
    pub glibc: Option<Glibc>,
    /// Those of the library, and those of its packed dependencies.
    pub dependencies: Vec<Dependency>,
}

#[derive(Serialize)]
pub struct Dependency {
    pub name: String,
    pub provider: Provider,
}

/// Where a dependency comes from on another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// It is part of the operating system.
    System,
    Package,
    /// It is in the package, where the system's loader does not look for it.
    Unreachable,
    /// Somebody has to install it.
    Node,
}

impl Needs {
    /// `unpacked` is the folder of a library that came from a package.
    pub fn of(library: &Binary, unpacked: Option<&Path>) -> Self {
        let mut search = Search {
            unpacked: unpacked.and_then(|folder| folder.canonicalize().ok()),
            glibc: None,
            providers: BTreeMap::new(),
        };
        search.visit(library, unpacked.unwrap_or(Path::new("")), &[]);
        let dependency = |(name, provider)| Dependency { name, provider };
        Self {
            glibc: search.glibc,
            dependencies: search.providers.into_iter().map(dependency).collect(),
        }
    }
}

/// Follows the system's loader through the files of a package.
struct Search {
    unpacked: Option<PathBuf>,
    glibc: Option<Glibc>,
    providers: BTreeMap<String, Provider>,
}

impl Search {
    fn visit(&mut self, binary: &Binary, folder: &Path, inherited: &[PathBuf]) {
        self.glibc = self.glibc.max(binary.linking.glibc);
        let own = binary.linking.search_path.iter();
        let mut folders = Vec::from_iter(own.filter_map(|entry| from_own_folder(entry, folder)));
        if binary.format == BinaryFormat::Pe {
            folders.push(folder.to_owned());
        }
        if binary.linking.passes_search_path_on {
            folders.extend_from_slice(inherited);
        }

        // The loader finishes one library's list before it turns to those on it.
        let mut packed = Vec::new();
        for name in &binary.needed {
            if !self.providers.contains_key(name) {
                let file = self.find(name, folder, &folders);
                let provider = match file {
                    Some(_) => Provider::Package,
                    None => self.provider_of_unfound(name, binary.format),
                };
                self.providers.insert(name.clone(), provider);
                packed.extend(file);
            }
        }
        let inherited = match binary.linking.passes_search_path_on {
            true => &folders,
            false => inherited,
        };
        for path in packed {
            let file = File::open(&path).and_then(|it| part_for(it, binary.platform.as_str()));
            if let Some(dependency) = file.ok().and_then(|file| Binary::read(&file).ok()) {
                self.visit(&dependency, path.parent().unwrap_or(folder), inherited);
            }
        }
    }

    fn find(&self, name: &str, own_folder: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
        let searched = name.strip_prefix("@rpath/");
        let searched = searched.or((!name.contains('/')).then_some(name));
        let in_folders = folders.iter().filter_map(|it| Some(it.join(searched?)));
        let mut paths = in_folders.chain(from_own_folder(name, own_folder));
        paths.find(|path| self.is_packed(path))
    }

    fn provider_of_unfound(&self, name: &str, format: BinaryFormat) -> Provider {
        let system = match format {
            BinaryFormat::Elf => LINUX,
            BinaryFormat::MachO => MACOS,
            _ => WINDOWS,
        };
        let lower_case = name.to_lowercase();
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let beside = self.unpacked.as_ref().map(|folder| folder.join(file_name));
        if elf::is_musl(name) || system.iter().any(|start| lower_case.starts_with(start)) {
            Provider::System
        } else if beside.is_some_and(|path| self.is_packed(&path)) {
            Provider::Unreachable
        } else {
            Provider::Node
        }
    }

    fn is_packed(&self, path: &Path) -> bool {
        let both = self.unpacked.as_ref().zip(path.canonicalize().ok());
        both.is_some_and(|(unpacked, path)| path.starts_with(unpacked) && path.is_file())
    }
}

/// `None` for a path that does not move with the library.
fn from_own_folder(path: &str, folder: &Path) -> Option<PathBuf> {
    let rest = OWN_FOLDER.iter().find_map(|it| path.strip_prefix(it))?;
    Some(folder.join(rest.trim_start_matches('/')))
}
