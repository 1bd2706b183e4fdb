//! Embeds the crates that a connector builds on, for `ferrule new` to write them out again.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value};
use walkdir::WalkDir;

const CRATES: [&str; 4] = ["abi", "harness", "loader", "sdk"];
/// Not in `vendor`, which `cargo vendor` would empty.
const VENDOR: &str = "third-party/ferrule";

/// What is only for work on a crate itself.
const DROPPED_TABLES: [&str; 5] = ["bench", "dev-dependencies", "example", "lints", "test"];

fn main() -> Result<()> {
    let root = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let workspace = &read_manifest(&root)?["workspace"];

    // Cargo keeps the versions that the new crate needs, and drops the rest on its first run.
    let mut files = vec![
        ("Cargo.lock".to_owned(), root.join("Cargo.lock")),
        (format!("{VENDOR}/LICENSE"), root.join("LICENSE")),
    ];
    for name in CRATES {
        let folder = root.join(name);
        let manifest = out.join(name).with_extension("toml");
        fs_err::write(
            &manifest,
            standalone(read_manifest(&folder)?, workspace)?.to_string(),
        )?;
        files.push((format!("{VENDOR}/{name}/Cargo.toml"), manifest));

        println!("cargo::rerun-if-changed={}", folder.join("src").display());
        let mut paths = vec![folder.join("README.md")];
        for entry in WalkDir::new(folder.join("src")).sort_by_file_name() {
            paths.push(entry?.into_path());
        }
        for path in paths.into_iter().filter(|path| path.is_file()) {
            let relative = path.strip_prefix(&root)?.display().to_string();
            files.push((format!("{VENDOR}/{}", relative.replace('\\', "/")), path));
        }
    }

    let names = CRATES.map(|name| format!("ferrule-{name}"));
    let mut code = format!("pub const VENDORED_CRATES: &[&str] = &{names:?};\n");
    code.push_str("const VENDORED_FILES: &[(&str, &[u8])] = &[\n");
    for (name, path) in files {
        writeln!(code, "    ({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs_err::write(out.join("vendored.rs"), code + "];\n")?)
}

fn read_manifest(folder: &Path) -> Result<Table> {
    let path = folder.join("Cargo.toml");
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(fs_err::read_to_string(path)?.parse()?)
}

/// The manifest with all that it inherits, so that the crate builds in any workspace or in none.
fn standalone(mut manifest: Table, workspace: &Value) -> Result<Table> {
    manifest.retain(|key, _| !DROPPED_TABLES.contains(&key));
    for section in ["package", "dependencies"] {
        let entries = manifest.get_mut(section).and_then(Value::as_table_mut);
        for (key, value) in entries.into_iter().flatten() {
            if value.get("workspace").is_some() {
                let shared = workspace[section].get(key);
                *value = inherit(value, shared.with_context(|| format!("no shared {key}"))?);
            }
        }
    }
    Ok(manifest)
}

fn inherit(own: &Value, shared: &Value) -> Value {
    let mut own = own.as_table().cloned().unwrap_or_default();
    own.remove("workspace");
    let mut merged = match shared {
        Value::Table(table) => table.clone(),
        _ if own.is_empty() => return shared.clone(),
        version => Table::from_iter([("version".to_owned(), version.clone())]),
    };
    if let Some(Value::String(path)) = merged.get_mut("path") {
        path.insert_str(0, "../");
    }
    for (key, value) in own {
        match (merged.get_mut(&key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more),
            (_, value) => drop(merged.insert(key, value)),
        }
    }
    merged.into()
}
