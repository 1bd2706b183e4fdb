//! The registry's errors.

use std::path::Path;

use serde::Serialize;

use crate::ABI_VERSION;
use crate::settings::{ALLOWED_CHECKSUMS, ENABLED};

/// Why a name gives no library. Serializes as Spark's error condition and its message parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(
    tag = "condition",
    content = "parameters",
    rename_all_fields = "camelCase"
)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[serde(rename = "DATA_SOURCE_NOT_FOUND")]
    #[error(
        "Failed to find the native data source {provider}. Add its package or install its library; \
         format(\"ferrule_sources\") lists what this session has."
    )]
    UnknownName { provider: String },

    #[serde(rename = "DATA_SOURCE_NOT_FOUND")]
    #[error(
        "Failed to find the native data source {provider}, because this application was started with \
         {ENABLED}={value}."
    )]
    Disabled {
        provider: String,
        #[serde(skip)]
        value: String,
    },

    #[serde(rename = "NATIVE_DATA_SOURCE_NOT_ALLOWED")]
    #[error(
        "The native data source {name} in {path} may not be loaded. Ask the operator to add its \
         checksum {checksum} to {ALLOWED_CHECKSUMS}."
    )]
    NotAllowed {
        name: String,
        path: String,
        checksum: String,
    },

    #[serde(rename = "NATIVE_DATA_SOURCE_PACKAGE_CONFLICT")]
    #[error(
        "Different packages provide the native data source {name}: {packages}. Keep one of them, or \
         add the one that you want to the session."
    )]
    Conflict { name: String, packages: String },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_PACKAGE.INVALID_MANIFEST")]
    #[error("The native data source package {path} is invalid: {reason}.")]
    InvalidPackage { path: String, reason: String },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_PACKAGE.INVALID_LIBRARY")]
    #[error(
        "Cannot load the library {library} of the native data source package {path}: {reason}."
    )]
    InvalidPackagedLibrary {
        path: String,
        library: String,
        reason: String,
    },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_PACKAGE.UNSUPPORTED_ABI_VERSION")]
    #[error(
        "The native data source package {path} needs ABI version {version}, but this host supports \
         version {supported}. Use a build for that version."
    )]
    PackageVersion {
        path: String,
        version: String,
        supported: String,
    },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_PACKAGE.UNSUPPORTED_PLATFORM")]
    #[error(
        "The native data source package {path} has no library for {platform}, only for {platforms}. \
         Use a package that was built for this platform."
    )]
    PackagePlatform {
        path: String,
        platform: String,
        platforms: String,
    },

    #[serde(rename = "NATIVE_DATA_SOURCE_PACKAGE_NOT_FOUND")]
    #[error(
        "This node has no copy of the package {file_name} with the checksum {checksum}: {reason}."
    )]
    PackageNotFound {
        file_name: String,
        checksum: String,
        #[serde(skip)]
        reason: String,
    },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_LIBRARY.CANNOT_LOAD")]
    #[error("Cannot load the native data source library {path}: {reason}.")]
    InvalidLibrary { path: String, reason: String },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_LIBRARY.UNSUPPORTED_ABI_VERSION")]
    #[error(
        "The native data source library {path} has ABI version {version}, but this host supports \
         version {supported}. Use a build for that version."
    )]
    LibraryVersion {
        path: String,
        version: String,
        supported: String,
    },

    #[serde(rename = "INVALID_NATIVE_DATA_SOURCE_LIBRARY.REPLACED")]
    #[error(
        "The native data source library {path} now has the checksum {checksum}, but this JVM has loaded \
         the build {loaded_checksum} from there. Restart Spark to use the new build."
    )]
    LibraryReplaced {
        path: String,
        loaded_checksum: String,
        checksum: String,
    },

    #[serde(rename = "NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND")]
    #[error(
        "This node has no {file_name} with the checksum {checksum}, which the driver has at {path}. \
         Install the same build on every node, or use a package."
    )]
    LibraryNotFound {
        file_name: String,
        checksum: String,
        path: String,
    },
}

impl Error {
    /// The library at `path`, or at `entry` of the package there, is no usable data source.
    pub fn invalid_library(path: &Path, entry: Option<&str>, reason: String) -> Self {
        let path = path.display().to_string();
        match entry {
            Some(entry) => Self::InvalidPackagedLibrary {
                path,
                library: entry.to_owned(),
                reason,
            },
            None => Self::InvalidLibrary { path, reason },
        }
    }

    /// The package or library at `path` needs another ABI version.
    pub fn unsupported_version(path: &Path, is_package: bool, version: i32) -> Self {
        let path = path.display().to_string();
        let (version, supported) = (version.to_string(), ABI_VERSION.to_string());
        if is_package {
            Self::PackageVersion {
                path,
                version,
                supported,
            }
        } else {
            Self::LibraryVersion {
                path,
                version,
                supported,
            }
        }
    }
}
