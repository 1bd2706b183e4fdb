//! Removes the fields of structs that a query does not need.
//!
//! It edits the table's own JSON, and takes only names from what Spark requires. Nullability,
//! metadata, collations and user-defined types so stay the table's.

use std::collections::HashMap;

use serde_json::Value;

/// The `required` columns of `table`, with only the required fields, or `None` if those columns are
/// needed whole. All three are Spark's JSON.
pub(crate) fn narrow(table: &str, required: &str) -> Option<String> {
    // A schema that is too deep for the parser stays whole, which is always right.
    let mut schema: Value = serde_json::from_str(table).ok()?;
    let required: Value = serde_json::from_str(required).ok()?;
    let (_, has_lost_fields) = keep_fields(&mut schema, &required)?;
    has_lost_fields.then(|| schema.to_string())
}

/// Whether the struct has lost fields of its own, and whether those that remain have. `None`, with
/// no change, unless both are structs and `required` has some of the other's fields and no more.
fn keep_fields(whole: &mut Value, required: &Value) -> Option<(bool, bool)> {
    let required = required.get("fields")?.as_array()?;
    let fields = whole.get_mut("fields")?.as_array_mut()?;
    let by_name = (required.iter())
        .map(|field| Some((field["name"].as_str()?, &field["type"])))
        .collect::<Option<HashMap<_, _>>>()?;
    let wanted = |field: &Value| by_name.get(field["name"].as_str()?).copied();
    if required.is_empty() || fields.iter().filter_map(wanted).count() != required.len() {
        return None;
    }
    let (loses_own, mut loses_inner) = (required.len() < fields.len(), false);
    fields.retain_mut(|field| {
        let required = wanted(field);
        loses_inner |= required.is_some_and(|it| narrow_type(&mut field["type"], it));
        required.is_some()
    });
    Some((loses_own, loses_inner))
}

/// Whether anything was removed. The keys of a map stay whole, so that they stay distinct.
fn narrow_type(whole: &mut Value, required: &Value) -> bool {
    for child in ["elementType", "valueType"] {
        if let Some(whole) = whole.get_mut(child) {
            return narrow_type(whole, &required[child]);
        }
    }
    keep_fields(whole, required).is_some_and(|(own, inner)| own || inner)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn structure(fields: impl IntoIterator<Item = (String, Value)>, is_marked: bool) -> Value {
        let field = |(name, ty)| json!({"name": name, "type": ty, "nullable": is_marked});
        json!({"type": "struct", "fields": Vec::from_iter(fields.into_iter().map(field))})
    }

    /// A table's struct, what Spark may require of it, and what that gives.
    fn structs(random: &mut fastrand::Rng, depth: u32) -> [Value; 3] {
        let [mut whole, mut required, mut expected] = [const { Vec::new() }; 3];
        for name in ["a", "A", "fields"].map(String::from) {
            let [own, wanted, left] = types(random, depth + 1);
            whole.push((name.clone(), own));
            if required.is_empty() || random.bool() {
                required.insert(0, (name.clone(), wanted));
                expected.push((name, left));
            }
        }
        [
            structure(whole, true),
            structure(required, false),
            structure(expected, true),
        ]
    }

    fn types(random: &mut fastrand::Rng, depth: u32) -> [Value; 3] {
        match if depth > 3 { 0 } else { random.u8(0..5) } {
            0 => ["long"; 3].map(Value::from),
            1 => types(random, depth + 1).map(|it| json!({"type": "array", "elementType": it})),
            2 => {
                let map = |key, value| json!({"type": "map", "keyType": key, "valueType": value});
                let [key, pruned_key, _] = types(random, depth + 1);
                let [whole, required, expected] = types(random, depth + 1);
                [
                    map(&key, whole),
                    map(&pruned_key, required),
                    map(&key, expected),
                ]
            }
            _ => structs(random, depth),
        }
    }

    #[test]
    fn only_names_come_from_what_is_required() {
        for seed in 0..300 {
            let [whole, required, expected] = structs(&mut fastrand::Rng::with_seed(seed), 0);
            let columns = whole["fields"].as_array().unwrap();
            let is_whole = |column| columns.contains(column);
            let is_narrower = !expected["fields"].as_array().unwrap().iter().all(is_whole);
            assert_eq!(
                narrow(&whole.to_string(), &required.to_string()),
                is_narrower.then(|| expected.to_string()),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn a_struct_stays_whole_for_no_fields_or_unknown_ones() {
        let table = |names: &[&str]| {
            let fields = names.iter().map(|&name| (name.into(), "long".into()));
            structure([("s".into(), structure(fields, true))], true).to_string()
        };
        for required in [&[][..], &["a", "c"]] {
            assert_eq!(narrow(&table(&["a", "b", "d"]), &table(required)), None);
        }
    }
}
