//! The files of a new connector, which this program carries.

use std::borrow::Cow;

use serde::Serialize;

// `VENDORED_CRATES`, and `VENDORED_FILES` by their paths in a new crate.
include!(concat!(env!("OUT_DIR"), "/vendored.rs"));

/// The name that the templates have, so that they build as they are.
const PLACEHOLDER: &str = "my_source";

const RUST: &[(&str, &str)] = &[
    (".gitignore", include_str!("../../template/rust/gitignore")),
    (
        "Cargo.toml",
        include_str!("../../template/rust/manifest.toml"),
    ),
    ("README.md", include_str!("../../template/rust/README.md")),
    ("src/lib.rs", include_str!("../../template/rust/lib.rs")),
];
const C: &[(&str, &str)] = &[
    (".gitignore", include_str!("../../../examples/c/.gitignore")),
    ("Makefile", include_str!("../../../examples/c/Makefile")),
    ("source.c", include_str!("../../../examples/c/source.c")),
];
const HEADER: &[(&str, &[u8])] = &[(
    "spark_datasource.h",
    include_bytes!("../../../abi/include/spark_datasource.h"),
)];

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    C,
}

impl Language {
    /// Each file's path in the connector's folder, and its content.
    pub fn files(self, name: &str) -> impl Iterator<Item = (&'static str, Cow<'static, [u8]>)> {
        let (templates, verbatim) = match self {
            Self::Rust => (RUST, VENDORED_FILES),
            Self::C => (C, HEADER),
        };
        let named = templates
            .iter()
            .map(move |&(path, text)| (path, text.replace(PLACEHOLDER, name).into_bytes().into()));
        named.chain(verbatim.iter().map(|&(path, bytes)| (path, bytes.into())))
    }
}
