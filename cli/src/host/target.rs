//! The arguments with which `read` and `check` name a source.

use std::ffi::OsString;

use anyhow::{Result, bail};
use ferrule_loader::{HostSettings, Options, exported_interface};

use super::SourceSpec;
use crate::failure::Usage;
use crate::library::Library;

#[derive(clap::Args)]
pub struct SourceArguments {
    /// A package, a jar that is one, a shared library, or the name of a bundled connector
    path: OsString,

    /// Taken only to be refused here, since the parser would show what may be a secret
    #[arg(hide = true)]
    strays: Vec<OsString>,

    /// An option for reading; may be repeated
    #[arg(short, long = "option", value_name = "KEY=VALUE")]
    options: Vec<String>,

    /// A setting of the session, for a source that asks for it; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    conf: Vec<String>,

    /// The same for Hadoop's configuration
    #[arg(long, value_name = "KEY=VALUE")]
    hadoop_conf: Vec<String>,

    /// Which data source to use, if there are several or the file does not tell
    #[arg(short, long, value_name = "NAME")]
    source: Option<String>,

    /// The schema, in place of the source's own: `id BIGINT, tags ARRAY<STRING>`, or Spark's JSON
    #[arg(long, value_name = "DDL")]
    schema: Option<String>,
}

/// A source that is ready to be run. It owns the unpacked library, which a child could not be
/// trusted to remove.
pub struct Target {
    pub library: Library,
    pub(super) spec: SourceSpec,
}

impl SourceArguments {
    /// Runs none of the library's code.
    pub fn locate(self) -> Result<Target> {
        let options = parse_pairs("--option", &self.options)?;
        let settings = HostSettings {
            session: parse_pairs("--conf", &self.conf)?,
            hadoop: parse_pairs("--hadoop-conf", &self.hadoop_conf)?,
            ..HostSettings::default()
        };
        if !self.strays.is_empty() {
            bail!(Usage(
                "there is more than one PATH; give each KEY=VALUE its own flag, as in \
                 `-o a=1 -o b=2`, and quote a value that has spaces"
                    .to_owned()
            ));
        }
        if let Some(Err(error)) = self.schema.as_deref().map(ferrule_harness::parse_schema) {
            bail!(Usage(format!("--schema is not valid: {error}")));
        }
        let library = Library::locate(&self.path)?;
        let path = library.input.path.display();
        let interface = exported_interface(fs_err::File::open(&library.file)?.into());
        if interface == Ok("JNI") {
            bail!(
                "{path} has the JNI interface, which needs a JVM. This command runs only \
                 libraries of the C interface, so try it in Spark"
            );
        }
        let spec = SourceSpec {
            name: match (library.source(self.source.as_deref()), interface) {
                // To ask for a name would send the user the wrong way.
                (Err(_), Err(reason)) => bail!(library.input.invalid(None, reason)),
                (name, _) => name?,
            },
            options,
            settings,
            schema: self.schema,
        };
        Ok(Target { library, spec })
    }
}

impl Target {
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    pub fn options(&self) -> &Options {
        &self.spec.options
    }
}

/// Not left to the parser of arguments, whose error would show what may be a secret.
pub fn parse_pairs<T: FromIterator<(String, String)>>(
    flag: &str,
    pairs: &[String],
) -> Result<T, Usage> {
    let split = |(pair, number): (&String, usize)| match pair.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err(Usage(format!(
            "{flag} number {number} is not of the form KEY=VALUE"
        ))),
    };
    pairs.iter().zip(1..).map(split).collect()
}
