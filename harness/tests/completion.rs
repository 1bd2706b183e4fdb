//! A source that completes the schemas that users give.

use ferrule_harness::{parse_schema, source};
use ferrule_sdk::prelude::*;

/// Ends each schema with `day`, and loses the column `lost`.
struct Daily;

impl DataSource for Daily {
    fn new(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

impl CompleteSchema for Daily {
    fn complete_schema(&self, given: &Schema) -> Result<Schema> {
        let mut fields = given.fields().to_vec();
        fields.retain(|field| !["day", "lost"].contains(&field.name().as_str()));
        fields.push(Field::new("day", DataType::Date32, true).into());
        Ok(Schema::new(fields))
    }
}

struct Plain;

impl DataSource for Plain {
    fn new(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

export!("daily" => Daily, "plain" => Plain);

#[test]
fn columns_are_added_and_moved_but_keep_their_given_types() -> ferrule_harness::Result<()> {
    for (name, given, expected) in [
        ("daily", "id INT", "id INT, day DATE"),
        ("daily", "day STRING, id INT", "id INT, day STRING"),
        ("plain", "day STRING, id INT", "day STRING, id INT"),
    ] {
        let schema = source!(name)?.with_ddl(given)?.schema()?;
        assert_eq!(schema.fields(), parse_schema(expected)?.fields());
    }
    Ok(())
}

#[test]
fn no_given_column_may_be_lost() -> ferrule_harness::Result<()> {
    let error = source!("daily")?
        .with_ddl("lost INT")?
        .schema()
        .unwrap_err();
    assert!(error.to_string().contains("column `lost`"), "{error}");
    Ok(())
}
