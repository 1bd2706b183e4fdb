//! The platform names that manifests use.

use std::fmt;

/// An operating system and processor, such as `linux-x86_64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Platform(String);

impl Platform {
    /// The platform of this process, from the JVM's `os.name` and `os.arch`, or from Rust's
    /// `consts::OS` and `consts::ARCH`.
    pub fn detect(os: &str, arch: &str) -> Self {
        let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
        Self::new(
            os,
            arch,
            String::from_utf8_lossy(&maps).contains("/ld-musl-"),
        )
    }

    /// The platform of this program.
    pub fn current() -> Self {
        Self::detect(std::env::consts::OS, std::env::consts::ARCH)
    }

    /// The platform of an operating system and a processor, by any of their usual names.
    pub fn new(os: &str, arch: &str, musl: bool) -> Self {
        let (os, arch) = (os.to_lowercase(), arch.to_lowercase());
        let aliases = [
            ("linux", "linux"),
            ("mac", "osx"),
            ("darwin", "osx"),
            ("windows", "windows"),
        ];
        let os = match aliases.iter().find(|(prefix, _)| os.starts_with(prefix)) {
            Some((_, name)) => (*name).to_owned(),
            None => os.chars().filter(char::is_ascii_alphanumeric).collect(),
        };
        let arch = match arch.as_str() {
            "amd64" | "x64" => "x86_64",
            "arm64" => "aarch64",
            other => other,
        };
        let libc = if musl && os == "linux" { "-musl" } else { "" };
        Self(format!("{os}-{arch}{libc}"))
    }

    /// The name, as a key of a manifest's `libraries`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for (os, arch, musl, expected) in [
            ("Linux", "amd64", false, "linux-x86_64"),
            ("Linux", "aarch64", true, "linux-aarch64-musl"),
            ("Mac OS X", "arm64", true, "osx-aarch64"),
            ("Darwin", "x86_64", false, "osx-x86_64"),
            ("Windows Server 2022", "X64", false, "windows-x86_64"),
            ("z/OS 2", "s390x", false, "zos2-s390x"),
        ] {
            assert_eq!(Platform::new(os, arch, musl).as_str(), expected);
        }
    }
}
