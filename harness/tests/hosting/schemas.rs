use ferrule_harness::{parse_schema, type_names};
use proptest::prelude::*;

fn parsed(text: &str) -> String {
    let schema = parse_schema(text).unwrap();
    let columns = schema.fields().iter().zip(type_names(&schema).unwrap());
    let show = |(field, ty): (&arrow_schema::FieldRef, String)| {
        format!(
            "{} {ty}{}",
            field.name(),
            ["!", ""][usize::from(field.is_nullable())]
        )
    };
    Vec::from_iter(columns.map(show)).join("; ")
}

#[test]
fn ddl_and_json_are_read_as_spark_reads_them() {
    for (text, expected) in [
        (" a INT NOT NULL,b:Long ", "a int!; b bigint"),
        ("`a ``b`` c` varchar(3), é real", "a `b` c string; é float"),
        (
            "a decimal, b NUMERIC(5), c dec( 5 , 2 )",
            "a decimal(10,0); b decimal(5,0); c decimal(5,2)",
        ),
        (
            "m MAP<string, ARRAY<struct<x: tinyint, y date>>>",
            "m map<string,array<struct<x:tinyint,y:date>>>",
        ),
        (
            "a interval day to second not null, b interval year",
            "a interval day to second!; b interval year to month",
        ),
        ("STRUCT<struct: struct<>>", "struct struct<>"),
        (
            r#"{"type":"struct","fields":[{"name":"t","type":"time(3)","nullable":false}]}"#,
            "t time(3)!",
        ),
    ] {
        assert_eq!(parsed(text), expected);
    }
}

#[test]
fn an_error_says_where() {
    for (text, expected) in [
        ("", "a column's name at its end"),
        ("a int b int", "a comma at `b int`"),
        ("a array<int", "`>` at its end"),
        ("`a int", "closing backtick"),
        ("a int, a int", "appears twice"),
        ("s struct<a: decimal(39,0)>", "column `s.a`"),
        (&format!("a {}", "array<".repeat(100_000)), "less nesting"),
    ] {
        let message = parse_schema(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

fn types() -> impl Strategy<Value = String> {
    let leaves = prop::sample::select(&["int", "void", "decimal(3,1)", "variant", "interval"][..]);
    leaves
        .prop_map(String::from)
        .prop_recursive(4, 12, 2, |inner| {
            (0..3, inner.clone(), inner).prop_map(|(kind, a, b)| match kind {
                0 => format!("array<{a}>"),
                1 => format!("map<string,{a}>"),
                _ => format!("struct<é:{a},not:{b}>"),
            })
        })
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_type_is_read_as_it_is_shown(
        ty in types(),
        cut in any::<prop::sample::Index>(),
    ) {
        prop_assert_eq!(parsed(&format!("c {ty}")), format!("c {ty}"));
        let start = &ty[..ty.floor_char_boundary(cut.index(ty.len()))];
        if start.contains('<') {
            prop_assert!(parse_schema(&format!("c {start}")).is_err(), "{}", start);
        }
    }
}
