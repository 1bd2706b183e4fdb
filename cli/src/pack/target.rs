//! The targets of a cross build, and the tools that build for them.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use crate::binary::Glibc;
use crate::failure::Usage;
use crate::installation;
use crate::output::Output;

const INSTALL_ZIG: &str = "run `pip install cargo-zigbuild ziglang`";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// As Rust names it.
    triple: String,
    /// The version after the name, if the user gave one.
    glibc: Option<String>,
}

/// A command that builds for a target, once it has Cargo's other arguments.
pub struct Builder {
    pub command: Command,
    pub target: String,
    /// What may help if it fails.
    pub advice: Option<String>,
}

impl FromStr for Target {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let (name, glibc) = match text.split_once(".2.") {
            Some((name, minor)) => (name, Some(format!("2.{minor}"))),
            None => (text, None),
        };
        let triple = match Vec::from_iter(name.split('-'))[..] {
            ["linux", processor] => format!("{processor}-unknown-linux-gnu"),
            ["linux", processor, "musl"] => format!("{processor}-unknown-linux-musl"),
            ["osx", processor] => format!("{processor}-apple-darwin"),
            ["windows", processor] if cfg!(windows) => format!("{processor}-pc-windows-msvc"),
            // Microsoft's linker runs only on Windows.
            ["windows", processor] => format!("{processor}-pc-windows-gnullvm"),
            _ => name.to_owned(),
        };
        Ok(Self { triple, glibc })
    }
}

impl Target {
    pub fn builder(&self, output: Output) -> Result<Builder> {
        let Self { triple, glibc } = self;
        let uses_glibc = triple.contains("-linux-gnu");
        if glibc.is_some() && !uses_glibc {
            bail!(Usage(format!(
                "{triple} has no glibc, so give it no version"
            )));
        }
        self.check_installed()?;

        // The system's own linker is the better one for these.
        let is_native =
            triple.ends_with("-msvc") || cfg!(target_os = "macos") && triple.contains("-apple-");
        let (mut target, mut advice) = (triple.clone(), None);
        let mut command = match (!is_native).then(zigbuild).flatten() {
            Some(zigbuild) => {
                if uses_glibc {
                    let glibc = glibc.clone().unwrap_or(Glibc::PORTABLE.to_string());
                    target = format!("{triple}.{glibc}");
                }
                zigbuild
            }
            None => {
                if let Some(glibc) = glibc {
                    bail!("building for glibc {glibc} needs Zig; {INSTALL_ZIG}");
                }
                if !is_native {
                    let text =
                        format!("To build for another platform or an old glibc, {INSTALL_ZIG}");
                    output.warn(format_args!("Linking for {triple} without Zig. {text}."));
                    advice = Some(text);
                }
                let mut cargo = Command::new(cargo());
                cargo.arg("build");
                cargo
            }
        };
        command.arg(format!("--target={target}"));
        if triple.contains("-musl") {
            // Rust links musl statically by default, and then builds no shared library.
            let flags = "rustflags=['-Ctarget-feature=-crt-static']";
            command.arg(format!("--config=target.{triple}.{flags}"));
        }
        Ok(Builder {
            command,
            target,
            advice,
        })
    }

    fn check_installed(&self) -> Result<()> {
        let triple = &self.triple;
        let answer = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["--print=target-libdir", &format!("--target={triple}")])
            .output()
            .context("cannot start rustc")?;
        if !answer.status.success() {
            bail!(Usage(format!(
                "Rust has no target `{triple}`; give a platform, such as linux-aarch64, or a line \
                 of `rustc --print target-list`"
            )));
        }
        ensure!(
            Path::new(String::from_utf8_lossy(&answer.stdout).trim_end()).is_dir(),
            "Rust's standard library for {triple} is not installed; run `rustup target add {triple}`"
        );
        Ok(())
    }
}

pub fn cargo() -> OsString {
    env::var_os("CARGO").unwrap_or("cargo".into())
}

/// `cargo zigbuild`, if it and Zig are on `PATH` or in this program's Python environment.
fn zigbuild() -> Option<Command> {
    let path = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths(env::split_paths(&path).chain(installation::python_programs())).ok()?;
    let command = |arguments: &[&str]| {
        let mut command = Command::new("cargo-zigbuild");
        command.env("PATH", &path).args(arguments);
        command
    };
    let zig = command(&["zig", "cc", "--", "--version"]).output().ok()?;
    zig.status.success().then(|| command(&["zigbuild"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_a_platform_or_a_triple_with_an_optional_glibc() {
        for (text, triple, glibc) in [
            ("linux-aarch64", "aarch64-unknown-linux-gnu", None),
            (
                "linux-x86_64.2.28",
                "x86_64-unknown-linux-gnu",
                Some("2.28"),
            ),
            ("linux-x86_64-musl", "x86_64-unknown-linux-musl", None),
            ("osx-aarch64", "aarch64-apple-darwin", None),
            (
                "s390x-unknown-linux-gnu.2.31",
                "s390x-unknown-linux-gnu",
                Some("2.31"),
            ),
            ("x86_64-pc-windows-gnu", "x86_64-pc-windows-gnu", None),
        ] {
            let Ok(target) = text.parse::<Target>();
            assert_eq!((&*target.triple, target.glibc.as_deref()), (triple, glibc));
        }
    }
}
