//! The files of a package by name, whichever tool has zipped them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

use crate::manifest::MANIFEST_NAME;

pub(super) struct Entries {
    /// The index of each file in the zip, by its canonical name below the manifest's folder.
    files: BTreeMap<String, usize>,
    /// Why the package must not be unpacked, although its manifest can be read.
    pub defect: Option<String>,
}

impl Entries {
    pub fn new(names: &[impl AsRef<str>]) -> Result<Self, String> {
        let (mut files, mut defect) = (BTreeMap::new(), None);
        for (index, spelled) in names.iter().map(AsRef::as_ref).enumerate() {
            let Some(name) = canonical(spelled) else {
                defect = Some(format!("the entry {spelled} points outside the package"));
                continue;
            };
            if spelled.ends_with(['/', '\\']) || name.split('/').any(is_finder_litter) {
                continue;
            }
            if let Some(other) = files.insert(name, index) {
                defect = Some(format!(
                    "the entries {} and {spelled} name the same file",
                    names[other].as_ref()
                ));
            }
        }
        let root = root_folder(&files)?;
        let below_root =
            |(name, index): (String, usize)| Some((name.strip_prefix(&root)?.to_owned(), index));
        Ok(Self {
            files: files.into_iter().filter_map(below_root).collect(),
            defect,
        })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.files.get(&canonical(name)?).copied()
    }

    /// The file name of an entry, and each file in or below its folder: by name, and by its path
    /// from that folder.
    pub fn beside(&self, name: &str) -> Option<(PathBuf, Vec<(String, PathBuf)>)> {
        let name = canonical(name)?;
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let inside = |name: &String| Some((name.clone(), name.strip_prefix(folder)?.into()));
        Some((file.into(), self.files.keys().filter_map(inside).collect()))
    }
}

/// The name that a link points to, unless it leaves the package.
pub(super) fn follow(link: &str, target: &str) -> Option<String> {
    let link = canonical(link).filter(|_| !target.starts_with('/'))?;
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/') {
        match part {
            ".." => drop(parts.pop()?),
            "" | "." => {}
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Forward slashes, no empty or `.` parts, and accents composed, as macOS does not store them.
/// `None` for a name that could leave a folder on any system.
fn canonical(name: &str) -> Option<String> {
    let parts: Vec<&str> = name
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    let leaves =
        |part: &&str| part.trim_end_matches(['.', ' ']).is_empty() || part.contains([':', '\0']);
    let is_absolute = name.starts_with(['/', '\\']) && !parts.is_empty();
    (!is_absolute && !parts.iter().any(leaves)).then(|| parts.join("/").nfc().collect())
}

fn is_finder_litter(part: &str) -> bool {
    part == "__MACOSX" || part == ".DS_Store" || part.starts_with("._")
}

/// The folder of the manifest, with its slash. Zipping a folder instead of its files adds one level.
fn root_folder(files: &BTreeMap<String, usize>) -> Result<String, String> {
    let folders = files
        .keys()
        .filter_map(|name| name.strip_suffix(MANIFEST_NAME));
    let folders: Vec<&str> = folders
        .filter(|folder| folder.is_empty() || folder.ends_with('/'))
        .collect();
    match folders[..] {
        _ if folders.contains(&"") => Ok(String::new()),
        [only] if only.matches('/').count() == 1 => Ok(only.to_owned()),
        [] => {
            let is_near = |name: &&String| {
                let name = name.to_lowercase();
                name.contains(MANIFEST_NAME) || name.ends_with(".sparkpkg")
            };
            let instead = files
                .keys()
                .find(is_near)
                .map(|name| format!(", only {name}"));
            Err(format!(
                "it has no {MANIFEST_NAME} at its root{}",
                instead.unwrap_or_default()
            ))
        }
        _ => Err(format!(
            "it has no {MANIFEST_NAME} at its root, only in {}; zip the contents of one package",
            folders.join(" and ")
        )),
    }
}
