//! `spark-native-datasource.json`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use crate::{ABI_VERSION, Error};

pub(crate) const MANIFEST_NAME: &str = "spark-native-datasource.json";

/// A manifest that is a JSON object. Even a defective one may tell which names it was meant for,
/// so that asking for one of them can say what is wrong.
pub(crate) struct Manifest {
    /// The data sources, as the library spells them.
    pub names: Vec<String>,
    /// The library's path in the package, by platform.
    pub libraries: Result<BTreeMap<String, String>, Defect>,
    /// All of it, with the fields that mean nothing here.
    pub json: Value,
}

/// Why a package cannot be used. A lookup reports the first in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Defect {
    Version(i32),
    Invalid(String),
}

impl Defect {
    pub fn to_error(&self, package: &Path) -> Error {
        match self {
            Self::Invalid(reason) => Error::InvalidPackage {
                path: package.display().to_string(),
                reason: reason.clone(),
            },
            Self::Version(version) => Error::unsupported_version(package, true, *version),
        }
    }
}

impl Manifest {
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let json = str::from_utf8(json).map_err(|_| {
            format!("{MANIFEST_NAME} is in another encoding, such as UTF-16; save it as UTF-8")
        })?;
        let root = serde_json::from_str(json)
            .map_err(|error| format!("{MANIFEST_NAME} is not JSON: {error}"))?;
        let Value::Object(root) = root else {
            return Err(format!("{MANIFEST_NAME} must hold a JSON object"));
        };
        let names: Vec<String> = list(&root, "dataSources").iter().filter_map(name).collect();
        let libraries = check_sources(&root, &names).and_then(|()| libraries(&root));
        Ok(Self {
            names,
            libraries,
            json: root.into(),
        })
    }
}

fn list<'a>(root: &'a Map<String, Value>, key: &str) -> &'a [Value] {
    root.get(key)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

fn name(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|name| !name.is_empty() && !name.contains('\0'))
        .map(str::to_owned)
}

fn invalid<T>(reason: &str) -> Result<T, Defect> {
    Err(Defect::Invalid(reason.to_owned()))
}

fn check_sources(root: &Map<String, Value>, names: &[String]) -> Result<(), Defect> {
    let listed = list(root, "dataSources");
    if listed.is_empty() && !list(root, "functions").is_empty() {
        // A package of native functions. It is valid, and has nothing for this host.
        return Ok(());
    }
    let version = root
        .get("abiVersion")
        .and_then(Value::as_i64)
        .and_then(|number| i32::try_from(number).ok());
    match version {
        None | Some(..=0) => invalid("`abiVersion` must be a 32-bit integer of at least 1"),
        // A later version may have changed the other fields, so they are not judged.
        Some(version) if version > ABI_VERSION => Err(Defect::Version(version)),
        _ if listed.is_empty() || names.len() < listed.len() => {
            invalid("`dataSources` must be a non-empty array of non-empty strings without U+0000")
        }
        _ => Ok(()),
    }
}

fn libraries(root: &Map<String, Value>) -> Result<BTreeMap<String, String>, Defect> {
    let Some(libraries) = root
        .get("libraries")
        .and_then(Value::as_object)
        .filter(|map| !map.is_empty())
    else {
        return invalid("`libraries` must be a non-empty object that maps platforms to paths");
    };
    let library = |(platform, path): (&String, &Value)| match path.as_str() {
        Some(path) => Ok((platform.clone(), path.to_owned())),
        None => invalid(&format!(
            "`libraries.{platform}` must be a path in the package"
        )),
    };
    libraries.iter().map(library).collect()
}
