//! Spark's rules for `mergeSchema`.

use ferrule_sdk::arrow_schema::{DataType, Field, Fields, Schema};
use ferrule_sdk::{Result, bail, ensure};

use super::Rules;
use super::spark_type::{self, child_path, describe, is_variant, pair};

/// The columns of `earlier`, followed by those that only `later` has, and so on inside structs.
pub fn merge_schemas(earlier: &Schema, later: &Schema, rules: &Rules) -> Result<Schema> {
    merge_fields("", earlier.fields(), later.fields(), rules).map(Schema::new)
}

fn merge_fields(path: &str, earlier: &Fields, later: &Fields, rules: &Rules) -> Result<Fields> {
    if earlier == later {
        return Ok(earlier.clone());
    }
    let mut merged = earlier.to_vec();
    for field in later {
        let mut names = earlier.iter().map(|it| it.name());
        match names.position(|name| rules.is_same_name(name, field.name())) {
            Some(at) => merged[at] = merge(path, &earlier[at], field, rules)?.into(),
            None => merged.push(field.clone()),
        }
    }
    Ok(merged.into())
}

fn merge(parent: &str, earlier: &Field, later: &Field, rules: &Rules) -> Result<Field> {
    use DataType::*;

    let path = &child_path(parent, earlier.name());
    let collations = |field| spark_type::metadata(field, "__COLLATIONS");
    ensure!(
        collations(earlier).map(names) == collations(later).map(names),
        "column `{path}` has different collations in different files (give a schema)"
    );
    let data_type = match (earlier.data_type(), later.data_type()) {
        (left, right) if left == right => left.clone(),
        (left @ Struct(earlier), right @ Struct(later))
            if !is_variant(left) && !is_variant(right) =>
        {
            Struct(merge_fields(path, earlier, later, rules)?)
        }
        (List(earlier), List(later)) => List(merge(path, earlier, later, rules)?.into()),
        (Map(earlier, _), Map(later, _)) => {
            let part = |at: usize| merge(path, pair(earlier)[at], pair(later)[at], rules);
            spark_type::map(part(0)?, part(1)?)
        }
        (&Decimal128(left, scale), &Decimal128(right, other_scale)) if scale == other_scale => {
            Decimal128(left.max(right), scale)
        }
        (left, right) => bail!(
            "column `{path}` is {} in one file and {} in another, which Spark does not merge \
             (give a schema)",
            describe(left),
            describe(right)
        ),
    };
    Ok(earlier.clone().with_data_type(data_type))
}

/// Collations are keyed by the field's name, whose letter case may differ.
fn names(collations: serde_json::Value) -> String {
    collations.to_string().to_lowercase()
}
