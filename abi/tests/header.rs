//! Generates the C header from this crate, and fails if the one in `include/` differs.
//!
//! `UPDATE_HEADER=1 cargo test -p ferrule-abi --test header` rewrites it.

use std::path::Path;

use cbindgen::{Builder, Config, DocumentationStyle, ItemType, Language, Style};

const ARROW_STRUCTS: [&str; 3] = ["ArrowSchema", "ArrowArray", "ArrowArrayStream"];

#[test]
fn the_header_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/spark_datasource.h");
    let header = header();
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .lines()
            .eq(header.lines()),
        "{} is stale: run `UPDATE_HEADER=1 cargo test -p ferrule-abi --test header`",
        path.display()
    );
}

fn header() -> String {
    let [schema, array, stream] = ARROW_STRUCTS;
    let arrow_data = declare(&["arrow"], Style::Tag, &[schema, array]);
    let arrow_stream = declare(&["arrow"], Style::Tag, &[stream]);
    let interface = declare(
        &["constants", "arguments", "table", "extension"],
        Style::Both,
        &["SparkDsInit", "FerruleInit"],
    );

    let rules = include_str!("../src/lib.rs").lines();
    let rules = rules.skip_while(|line| !line.contains("These rules"));
    let rules =
        Vec::from_iter(rules.map_while(|line| Some(format!("//{}", line.strip_prefix("//!")?))));
    include_str!("header.template")
        .replace("@RULES@", &rules.join("\n"))
        .replace("@ARROW_DATA@", &arrow_data)
        .replace("@ARROW_STREAM@", &arrow_stream)
        .replace("@INTERFACE@", &interface)
}

/// The C form of `roots`, and of the types that they use. Arrow's structs are declared only as
/// roots, because each group of them has the guard that Arrow's own header gives it.
fn declare(modules: &[&str], style: Style, roots: &[&str]) -> String {
    let mut config = Config {
        language: Language::C,
        style,
        no_includes: true,
        documentation_style: DocumentationStyle::C99,
        line_length: 100,
        ..Config::default()
    };
    config.export.include = Vec::from_iter(roots.iter().map(|&name| name.to_owned()));
    config.export.item_types = vec![ItemType::Structs, ItemType::Typedefs];
    if !roots.contains(&"ArrowArrayStream") {
        config.export.item_types.push(ItemType::Constants);
    }
    for name in ARROW_STRUCTS
        .into_iter()
        .filter(|name| !roots.contains(name))
    {
        config.export.exclude.push(name.to_owned());
        config
            .export
            .rename
            .insert(name.to_owned(), format!("struct {name}"));
    }

    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = modules
        .iter()
        .map(|module| sources.join(module).with_extension("rs"));
    let builder = files.fold(Builder::new().with_config(config), Builder::with_src);
    let mut text = Vec::new();
    builder.generate().unwrap().write(&mut text);
    // Rustdoc's links are plain names in C.
    let text = String::from_utf8(text).unwrap();
    text.trim()
        .replace("[`", "`")
        .replace("`]", "`")
        .replace("::", ".")
}
