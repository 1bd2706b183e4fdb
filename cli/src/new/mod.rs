//! `ferrule new`: starts a connector.

mod name;
mod template;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use anyhow::{Result, bail};
use serde::Serialize;

use crate::failure::Usage;
use crate::output::{Outcome, Output};
use template::Language;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to create. Its name is also that of the data source
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// Start in C: a source file, the header and a Makefile
    #[arg(long)]
    c: bool,
}

pub fn run(Arguments { folder, c }: Arguments, output: Output) -> Result<Outcome> {
    let name = name::of(&folder)?;
    let language = if c { Language::C } else { Language::Rust };
    let path = std::path::absolute(&folder)?;
    create(&path, &name, language)?;

    let mut outer = path.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
    if let (Language::Rust, Some(outer)) = (language, outer.find(|it| it.is_file())) {
        output.warn(format_args!(
            "{name} is a workspace of its own. To make it a member of {}, remove `[workspace]` \
             from its Cargo.toml.",
            outer.display()
        ));
    }
    output.report(&Created {
        name,
        path: path.display().to_string(),
        language,
        folder,
    })?;
    Ok(Outcome::Fine)
}

fn create(folder: &Path, name: &str, language: Language) -> Result<()> {
    fs_err::create_dir_all(folder.parent().unwrap_or(folder))?;
    match fs_err::create_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => bail!(Usage(format!(
            "{} exists already; choose another name, or move it away",
            folder.display()
        ))),
        created => created?,
    }
    let written = language.files(name).try_for_each(|(relative, content)| {
        let path = folder.join(relative);
        fs_err::create_dir_all(path.parent().unwrap_or(folder))?;
        fs_err::write(path, &*content)
    });
    if written.is_err() {
        // The folder is new, so all in it is ours, and half a crate would block the next attempt.
        let _ = fs_err::remove_dir_all(folder);
    }
    Ok(written?)
}

#[derive(Serialize)]
struct Created {
    name: String,
    path: String,
    language: Language,
    /// As the user gave it.
    #[serde(skip)]
    folder: PathBuf,
}

impl fmt::Display for Created {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, folder) = (&self.name, self.folder.display());
        let steps: &[&str] = match self.language {
            Language::Rust => &["cargo test", "ferrule pack"],
            Language::C => &["make"],
        };
        writeln!(
            f,
            "Created the data source {name} in {folder}. There, run:\n"
        )?;
        for step in steps {
            writeln!(f, "    {step}")?;
        }
        writeln!(f, "    ferrule read {name}.sparkpkg -o rows=5")
    }
}
