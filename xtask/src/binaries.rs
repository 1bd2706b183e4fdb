//! The release build of all Rust code for one platform.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferrule_registry::Platform;
use xshell::cmd;

use crate::python::Python;
use crate::workspace::Workspace;

/// That of RHEL 7 and of manylinux2014.
const OLDEST_GLIBC: &str = "2.17";

/// A folder that is named after a platform, and has the command and each library for it.
pub struct Binaries {
    pub folder: PathBuf,
    pub platform: Platform,
}

impl Binaries {
    /// Builds for a Rust target, by default that of this machine.
    pub fn build(workspace: &Workspace, target: Option<&str>) -> Result<Self> {
        let shell = &workspace.shell;
        let host = cmd!(shell, "rustc --print host-tuple").quiet().read()?;
        let target = target.unwrap_or(&host);
        let cargo = if target.ends_with("-linux-gnu") {
            Python::with_build_tools(workspace)?
                .zigbuild()
                .args(["--target", &format!("{target}.{OLDEST_GLIBC}")])
        } else {
            cmd!(shell, "cargo build --target {target}")
        };
        // The small test and benchmark libraries come along: Cargo picks features by the set of
        // crates that it builds, so a set for each chore would compile Arrow once for each.
        cargo
            .args(["--release", "--locked", "--workspace"])
            .args(["--exclude", "xtask", "--exclude", "ferrule-idle"])
            .run()?;

        // arch-vendor-os, and perhaps -environment.
        let parts = Vec::from_iter(target.split('-'));
        let platform = Platform::new(parts[2], parts[0], target.ends_with("-musl"));
        let folder = workspace.target.join("binaries").join(platform.as_str());
        shell.remove_path(&folder)?;
        shell.create_dir(&folder)?;
        for file in shell.read_dir(workspace.target.join(target).join("release"))? {
            let extension = file.extension().and_then(|it| it.to_str());
            if file.ends_with("ferrule")
                || matches!(extension, Some("so" | "dylib" | "dll" | "exe"))
            {
                shell.copy_file(file, &folder)?;
            }
        }
        Ok(Self { folder, platform })
    }

    /// Takes a folder that [`Self::build`] wrote, here or on another machine.
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = folder
            .canonicalize()
            .with_context(|| format!("cannot open {}", folder.display()))?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let [os, arch, ref libc @ ..] = Vec::from_iter(name.split('-'))[..] else {
            bail!(
                "{} is not named after a platform, such as linux-aarch64",
                folder.display()
            );
        };
        let platform = Platform::new(os, arch, libc == ["musl"]);
        Ok(Self { folder, platform })
    }

    /// The file of a `cdylib` crate.
    pub fn library(&self, package: &str) -> PathBuf {
        let name = package.replace('-', "_");
        self.folder.join(match self.os() {
            "windows" => format!("{name}.dll"),
            "osx" => format!("lib{name}.dylib"),
            _ => format!("lib{name}.so"),
        })
    }

    pub fn command(&self) -> PathBuf {
        self.folder.join(if self.os() == "windows" {
            "ferrule.exe"
        } else {
            "ferrule"
        })
    }

    pub fn arch(&self) -> &str {
        self.platform.as_str().split('-').nth(1).unwrap_or_default()
    }

    fn os(&self) -> &str {
        self.platform.as_str().split('-').next().unwrap_or_default()
    }
}
