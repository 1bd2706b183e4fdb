//! `ferrule list`: what a lookup would find, and why. It asks a session of the registry, as the
//! table `ferrule_sources` does.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use anyhow::Result;
use ferrule_loader::exported_interface;
use ferrule_registry::{
    Application, Environment, ListedSource, Network, Origin, Platform, Registry, Session,
    SessionFacts, Settings, Status, paths_setting,
};
use serde::Serialize;

use crate::output::{Outcome, Output};
use crate::{formats, installation};

#[derive(clap::Args)]
pub struct Arguments {
    /// Packages and folders of them, as in `spark.sql.dataSource.native.paths`
    paths: Vec<OsString>,
    /// Show only this data source, and fail unless a lookup finds it
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The JVM's `java.library.path` [default: that of a JVM started here]
    #[arg(long, value_name = "FOLDERS")]
    library_path: Option<OsString>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<Outcome> {
    let session = session(arguments.library_path.unwrap_or_else(default_library_path));
    let mut rows = list(&session, setting(&arguments.paths)?);
    let is_configured = |row: &ListedSource| row.origin == Some(Origin::Configured);
    let given = rows.iter().filter(|row| is_configured(row));
    let has_ignored_path = given.clone().any(|row| row.status == Status::Ignored);

    // As `ferrule.configure` does: a bundled connector gives way to a package with its name.
    let given: Vec<String> = given
        .filter_map(|row| Some(row.name.as_ref()?.to_lowercase()))
        .collect();
    let bundled = installation::bundled_connectors();
    let is_free = |path: &&PathBuf| {
        !given
            .iter()
            .any(|name| path.file_stem() == Some(name.as_ref()))
    };
    let bundled: Vec<&Path> = bundled
        .iter()
        .filter(is_free)
        .map(PathBuf::as_path)
        .collect();
    if !bundled.is_empty() {
        let all = [
            setting(&arguments.paths)?,
            paths_setting(bundled.iter().copied()),
        ];
        rows = list(&session, all.join(","));
    }

    let mut is_fine = !has_ignored_path;
    if let Some(wanted) = &arguments.source {
        let is_wanted = |name: &String| name.to_lowercase() == wanted.to_lowercase();
        // A file whose names cannot be read may be the one that was meant.
        rows.retain(|row| row.name.as_ref().is_none_or(is_wanted));
        is_fine = rows.iter().any(|row| row.status == Status::Available);
    }
    let sources = rows
        .into_iter()
        .map(|row| Row::new(row, &bundled))
        .collect();
    output.report(&Listing { sources })?;
    Ok(if is_fine {
        Outcome::Fine
    } else {
        Outcome::Finding
    })
}

/// An argument that names a file stays whole, whatever is in it. Any other is read as the setting.
fn setting(paths: &[OsString]) -> io::Result<String> {
    let entry = |path: &OsString| match Path::new(path).exists() {
        true => Ok(paths_setting([&*std::path::absolute(path)?])),
        false => Ok(path.display().to_string()),
    };
    Ok(paths
        .iter()
        .map(entry)
        .collect::<io::Result<Vec<_>>>()?
        .join(","))
}

fn list(session: &Session, paths: String) -> Vec<ListedSource> {
    let facts = SessionFacts {
        paths,
        ..SessionFacts::default()
    };
    let rivals = formats::TAKEN
        .iter()
        .map(|&name| (name.to_owned(), "Java".to_owned()));
    session.list(&facts, &rivals.collect(), exported_interface)
}

fn session(library_path: OsString) -> Session {
    let registry = Registry::new(Environment {
        platform: Platform::current(),
        library_path,
        program_path: env::var_os("PATH").unwrap_or_default(),
        temp_folder: env::temp_dir(),
    });
    let settings = Settings::new(&HashMap::new(), PathBuf::new(), PathBuf::new());
    let application = Application::new(Arc::new(registry), settings, Box::new(NoCluster));
    Session::new(Arc::new(application))
}

/// What OpenJDK puts in `java.library.path`.
fn default_library_path() -> OsString {
    let (variable, fixed) = match env::consts::OS {
        "windows" => ("PATH", ""),
        "macos" => (
            "DYLD_LIBRARY_PATH",
            ":/Library/Java/Extensions:/usr/lib/java",
        ),
        _ => (
            "LD_LIBRARY_PATH",
            ":/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib",
        ),
    };
    let mut path = env::var_os(variable).unwrap_or_default();
    path.push(fixed);
    path
}

struct NoCluster;

impl Network for NoCluster {
    fn serve(&self, _folder: &Path) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn fetch(&self, _url: &str, _file: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[derive(Serialize)]
struct Listing {
    sources: Vec<Row>,
}

/// The columns of `ferrule_sources`.
#[derive(Serialize)]
struct Row {
    name: Option<String>,
    status: String,
    origin: Option<String>,
    path: Option<String>,
    checksum: Option<String>,
    interface: Option<&'static str>,
    reason: Option<String>,
}

impl Row {
    fn new(source: ListedSource, bundled: &[&Path]) -> Self {
        let path = source.path.as_ref().map(Path::new);
        Self {
            origin: match path.is_some_and(|path| bundled.contains(&path)) {
                true => Some("bundled connector".to_owned()),
                false => source.origin.map(|origin| origin.to_string()),
            },
            name: source.name,
            status: source.status.to_string(),
            path: source.path,
            checksum: source.checksum,
            interface: source.interface,
            reason: source.reason,
        }
    }

    fn cells(&self) -> [&str; 5] {
        let (name, origin, path) = (
            self.name.as_deref(),
            self.origin.as_deref(),
            self.path.as_deref(),
        );
        [name, Some(&self.status), self.interface, origin, path].map(|cell| cell.unwrap_or("-"))
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sources.is_empty() {
            return writeln!(
                f,
                "No such data source is bundled, installed, or at a given path."
            );
        }
        let heading = (["NAME", "STATUS", "INTERFACE", "ORIGIN", "PATH"], None);
        let rows = self
            .sources
            .iter()
            .map(|row| (row.cells(), row.reason.as_ref()));
        let lines = Vec::from_iter([heading].into_iter().chain(rows));
        let width = |column: usize| {
            let cells = lines.iter().map(|(cells, _)| cells[column].chars().count());
            cells.max().unwrap_or(0)
        };
        let widths = [width(0), width(1), width(2), width(3)];
        for (cells @ [.., path], reason) in &lines {
            for (cell, width) in cells.iter().zip(widths) {
                write!(f, "{cell:width$}  ")?;
            }
            writeln!(f, "{path}")?;
            if let Some(reason) = reason {
                writeln!(f, "    {reason}")?;
            }
        }
        Ok(())
    }
}
