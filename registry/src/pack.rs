//! Writes packages.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::manifest::MANIFEST_NAME;
use crate::{ABI_VERSION, Platform};

/// Writes a package in which each platform's library serves the data sources `names`. The same
/// input gives the same bytes, and a reader never sees half of them.
pub fn pack(package: &Path, names: &[&str], libraries: &[(Platform, &Path)]) -> io::Result<()> {
    let mut entries = BTreeMap::new();
    let mut files = BTreeMap::new();
    for (platform, library) in libraries {
        let file_name = library.file_name().ok_or(io::ErrorKind::InvalidFilename)?;
        let entry = format!("{}/{}", platform.as_str(), file_name.display());
        entries.insert(platform.as_str(), entry.clone());
        files.insert(entry, library);
    }
    let manifest = json!({ "abiVersion": ABI_VERSION, "dataSources": names, "libraries": entries });

    let partial = package.with_added_extension("partial");
    let mut zip = ZipWriter::new(BufWriter::new(File::create(&partial)?));
    let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated);
    zip.start_file(MANIFEST_NAME, options)?;
    writeln!(zip, "{manifest:#}")?;
    for (entry, library) in files {
        zip.start_file(entry, options)?;
        io::copy(&mut File::open(library)?, &mut zip)?;
    }
    zip.finish()?.flush()?;
    std::fs::rename(partial, package)
}
