//! Plans, once for a file, which leaves are decoded and how they become the wanted columns.

use ferrule_sdk::arrow_schema::{DataType, Field, FieldRef, Schema};
use ferrule_sdk::{Context, Result, bail, ensure};

use super::column::Column;
use super::leaf::raw_type;
use super::matching::Matcher;
use super::reshape::{Members, Reshape};
use super::spark_type::{child_path, is_variant, pair};
use super::stored::{Meaning, Node, Shape};

pub struct Projection {
    pub columns: Vec<Column>,
    /// For each leaf of `columns`, its position among the file's.
    pub leaves: Vec<usize>,
    pub members: Members,
    /// The paths of the leaves that are decoded as strings.
    pub strings: Vec<String>,
}

impl Projection {
    pub fn new(wanted: &Schema, stored: &[Node], matcher: Matcher) -> Result<Self> {
        matcher.check_ids(wanted.fields())?;
        let mut planner = Planner {
            matcher,
            leaves: Vec::new(),
            strings: Vec::new(),
        };
        let (columns, members) = planner.members("", wanted.fields(), stored)?;
        Ok(Self {
            columns,
            leaves: planner.leaves,
            members,
            strings: planner.strings,
        })
    }
}

struct Planner<'a> {
    matcher: Matcher<'a>,
    leaves: Vec<usize>,
    strings: Vec<String>,
}

/// `None` if nothing is decoded, and the column is null in every row.
type Planned = Option<(Column, Reshape)>;

impl Planner<'_> {
    fn members(
        &mut self,
        parent: &str,
        wanted: &[FieldRef],
        stored: &[Node],
    ) -> Result<(Vec<Column>, Members)> {
        let (mut columns, mut sources) = (Vec::new(), Vec::new());
        for field in wanted {
            let path = &child_path(parent, field.name());
            let found = self.matcher.find(path, field, stored)?;
            let planned = found.map(|node| self.plan(path, field, node));
            match planned.transpose()?.flatten() {
                Some((column, reshape)) => {
                    sources.push((Some(columns.len()), reshape));
                    columns.push(column);
                }
                None => sources.push((None, Reshape::nulls(field))),
            }
        }
        Ok((columns, Members::new(sources)))
    }

    fn plan(&mut self, path: &str, wanted: &Field, node: &Node) -> Result<Planned> {
        let name = wanted.name();
        Ok(match (&node.shape, wanted.data_type()) {
            (Shape::Leaf(_), DataType::Null) if Meaning::of(node.source) == Meaning::Void => {
                Some((self.probe(path, name, node)?, Reshape::nulls(wanted)))
            }
            (&Shape::Leaf(leaf), data_type) => {
                let reading = self.matcher.reading(path, node, data_type)?;
                let column = Column::leaf(name, node, reading.decoded.clone())?;
                if reading.decoded == DataType::Utf8View {
                    self.strings.push(path.to_owned());
                }
                let reshape = Reshape::leaf(&column.arrow, path, reading);
                self.leaves.push(leaf);
                Some((column, reshape))
            }
            (Shape::Struct(stored) | Shape::Variant(stored), DataType::Struct(fields)) => {
                if is_variant(wanted.data_type()) {
                    check_variant(path, stored)?;
                }
                let (mut columns, members) = self.members(path, fields, stored)?;
                if columns.is_empty() {
                    if self.matcher.rules.nulls_unmatched_structs {
                        return Ok(None);
                    }
                    columns.push(self.probe_one_of(path, stored)?);
                }
                let column = Column::structure(name, node, columns)?;
                let reshape = Reshape::structure(&column.arrow, members);
                Some((column, reshape))
            }
            (Shape::List(stored), DataType::List(element)) => {
                let path = &child_path(path, "element");
                let Some((element, reshape)) = self.plan(path, element, stored)? else {
                    return Ok(None);
                };
                let column = Column::list(name, node, element)?;
                let reshape = Reshape::list(&column.arrow, reshape);
                Some((column, reshape))
            }
            (Shape::Map(stored), DataType::Map(entries, _)) => {
                Some(self.map(path, name, node, pair(entries), stored)?)
            }
            (_, data_type) => bail!(self.matcher.mismatch(path, node, data_type)),
        })
    }

    fn map(
        &mut self,
        path: &str,
        name: &str,
        node: &Node,
        [key, value]: [&FieldRef; 2],
        [stored_key, stored_value]: &[Node; 2],
    ) -> Result<(Column, Reshape)> {
        let (key_path, value_path) = (&child_path(path, "key"), &child_path(path, "value"));
        let (key_column, key_reshape) = (self.plan(key_path, key, stored_key)?)
            .with_context(|| format!("it has none of the fields of column `{key_path}`"))?;
        let (value_column, value_reshape) = match self.plan(value_path, value, stored_value)? {
            Some(planned) => planned,
            None => (
                self.probe(value_path, value.name(), stored_value)?,
                Reshape::nulls(value),
            ),
        };
        let column = Column::map(name, node, key_column, value_column)?;
        let reshape = Reshape::map(&column.arrow, key_reshape, value_reshape);
        Ok((column, reshape))
    }

    /// One leaf of `node`, which is decoded only to learn where its ancestors are null.
    fn probe(&mut self, path: &str, name: &str, node: &Node) -> Result<Column> {
        match &node.shape {
            &Shape::Leaf(leaf) => {
                self.leaves.push(leaf);
                Column::leaf(name, node, raw_type(node.source))
            }
            Shape::Struct(stored) | Shape::Variant(stored) => {
                Column::structure(name, node, vec![self.probe_one_of(path, stored)?])
            }
            Shape::List(element) => Column::list(name, node, self.probe(path, "element", element)?),
            Shape::Map(pair) => Column::list(name, node, self.probe(path, "element", &pair[0])?),
            Shape::Unusual => bail!("column `{path}` holds only groups of an unusual kind"),
        }
    }

    fn probe_one_of(&mut self, path: &str, stored: &[Node]) -> Result<Column> {
        let cost = |node: &&Node| match node.shape {
            Shape::Leaf(_) => raw_type(node.source).primitive_width().unwrap_or(16),
            Shape::Unusual => usize::MAX,
            _ => 100,
        };
        let cheapest = stored.iter().min_by_key(cost);
        let cheapest = cheapest.with_context(|| format!("column `{path}` has no fields"))?;
        self.probe(path, cheapest.name(), cheapest)
    }
}

fn check_variant(path: &str, parts: &[Node]) -> Result<()> {
    let has = |name| parts.iter().any(|part| part.name() == name);
    ensure!(
        !has("typed_value"),
        "column `{path}` is a shredded variant, which is not supported (use Spark's own reader)"
    );
    ensure!(
        parts.len() == 2 && has("value") && has("metadata"),
        "column `{path}` is a struct in the file, which cannot be read as variant"
    );
    Ok(())
}
