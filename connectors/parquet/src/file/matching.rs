//! Finds the stored column for a wanted one, by name or by field id.

use ferrule_sdk::arrow_schema::{DataType, Field, FieldRef};
use ferrule_sdk::{Context, Result, bail, ensure};
use parquet::basic::Type as Physical;

use super::footer::Footer;
use super::infer;
use super::leaf::Reading;
use super::rules::{IGNORE_MISSING_IDS, INT96_CONVERSION, Rules};
use super::spark_type::{self, describe};
use super::stored::{self, Node};

/// One file, as one query sees it. `path` is always the wanted column's, for messages.
#[derive(Clone, Copy)]
pub struct Matcher<'a> {
    pub footer: &'a Footer,
    pub rules: &'a Rules,
}

impl Matcher<'_> {
    /// `None` if the file lacks the column, which then reads as null.
    pub fn find<'n, 's>(
        self,
        path: &str,
        wanted: &Field,
        stored: &'n [Node<'s>],
    ) -> Result<Option<&'n Node<'s>>> {
        let id = self.rules.uses_field_ids.then(|| id(wanted)).flatten();
        let mut matches = stored.iter().filter(|node| match id {
            Some(id) => node.id().map(i64::from) == Some(id),
            None => self.rules.is_same_name(node.name(), wanted.name()),
        });
        match (matches.next(), matches.next()) {
            (Some(first), Some(second)) => bail!(
                "column `{path}` is ambiguous: the file has `{}` and `{}`",
                first.name(),
                second.name()
            ),
            (None, _) if has_default(wanted) => bail!(
                "it lacks column `{path}`, whose default value is not supported (use Spark's own \
                 reader)"
            ),
            (found, _) => Ok(found),
        }
    }

    /// Fails if columns are wanted by ids, and the file has none at all.
    pub fn check_ids(self, wanted: &[FieldRef]) -> Result<()> {
        ensure!(
            !self.rules.uses_field_ids
                || self.rules.ignores_missing_ids
                || !wanted.iter().any(has_ids)
                || stored::has_ids(self.footer.file().schema()),
            "the schema has field ids, but the file has none (remove them, or set \
             {IGNORE_MISSING_IDS} to true to read nulls)"
        );
        Ok(())
    }

    /// `leaf` must be one.
    pub fn reading(self, path: &str, leaf: &Node, wanted: &DataType) -> Result<Reading> {
        let is_shifted = self.rules.shifts_int96
            && leaf.source.get_physical_type() == Physical::INT96
            && matches!(wanted, DataType::Timestamp(_, Some(_)))
            && !self.footer.writer().starts_with("parquet-mr");
        ensure!(
            !is_shifted,
            "column `{path}` is INT96, for which {INT96_CONVERSION} is supported only in UTC (use \
             Spark's own reader)"
        );
        Reading::new(leaf.source, wanted, self.footer, self.rules)
            .with_context(|| self.mismatch(path, leaf, wanted))
    }

    pub fn mismatch(self, path: &str, stored: &Node, wanted: &DataType) -> String {
        let (stored, wanted) = (infer::describe(stored, self.rules), describe(wanted));
        format!("column `{path}` is {stored} in the file, which cannot be read as {wanted}")
    }
}

fn id(field: &Field) -> Option<i64> {
    spark_type::metadata(field, "parquet.field.id")?.as_i64()
}

fn has_ids(field: &FieldRef) -> bool {
    id(field).is_some()
        || match field.data_type() {
            DataType::Struct(fields) => fields.iter().any(has_ids),
            DataType::List(child) | DataType::Map(child, _) => has_ids(child),
            _ => false,
        }
}

/// A table's column that was added with `DEFAULT` has that value in older files.
fn has_default(field: &Field) -> bool {
    let default = spark_type::metadata(field, "EXISTS_DEFAULT");
    let sql = default.as_ref().and_then(|it| it.as_str());
    sql.is_some_and(|sql| !sql.eq_ignore_ascii_case("NULL") && !sql.starts_with("CAST(NULL AS"))
}
