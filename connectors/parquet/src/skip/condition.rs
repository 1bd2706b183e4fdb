//! What a domain means for one file.

use ferrule_sdk::arrow_schema::{DataType, Schema};
use ferrule_sdk::{Domain, Statistics};
use parquet::basic::Type as Physical;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::bounds::{self, Trust};
use crate::file::{Matcher, Node, Reading, Shape};

pub enum Condition<'a> {
    /// The file lacks the column, and null does not match.
    Impossible,
    OnLeaf(Test<'a>),
}

/// A domain on a leaf that has one value in each row.
pub struct Test<'a> {
    pub domain: &'a Domain,
    pub leaf: usize,
    pub column: ColumnDescPtr,
    pub reading: Reading,
    trust: Trust,
}

impl<'a> Condition<'a> {
    /// `None` if the domain can rule out nothing in this file.
    pub fn new(
        domain: &'a Domain,
        schema: &Schema,
        mut stored: &[Node],
        matcher: Matcher,
    ) -> Option<Self> {
        let mut fields = schema.fields();
        let mut names = domain.path().iter().peekable();
        loop {
            let (_, field) = fields.find(names.next()?)?;
            let Some(node) = matcher.find(field.name(), field, stored).ok()? else {
                return (!domain.allows_null()).then_some(Self::Impossible);
            };
            match (&node.shape, field.data_type(), names.peek()) {
                (Shape::Struct(nodes), DataType::Struct(members), Some(_)) => {
                    (stored, fields) = (nodes, members);
                }
                (&Shape::Leaf(leaf), wanted, None) => {
                    let reading = matcher.reading(field.name(), node, wanted).ok()?;
                    return Some(Self::OnLeaf(Test {
                        domain,
                        leaf,
                        column: matcher.footer.file().schema_descr().column(leaf),
                        trust: Trust::new(matcher.footer, leaf, &reading),
                        reading,
                    }));
                }
                _ => return None,
            }
        }
    }
}

impl Test<'_> {
    pub fn of_chunk(&self, group: &RowGroupMetaData) -> Statistics {
        let stored = group.column(self.leaf).statistics();
        let nulls = stored.and_then(|it| it.null_count_opt());
        let nans = stored.and_then(|it| it.nan_count_opt());
        let bounds = stored
            .filter(|it| self.trust.legacy_bounds || !it.is_min_max_deprecated())
            .and_then(|it| it.min_bytes_opt().zip(it.max_bytes_opt()));
        self.statistics(bounds, nulls, nans, group.num_rows().unsigned_abs())
    }

    pub fn of_page(&self, index: &ColumnIndexMetaData, page: usize, rows: u64) -> Statistics {
        let count = |count: Option<i64>| count?.try_into().ok();
        let (nulls, nans) = (count(index.null_count(page)), count(index.nan_count(page)));
        self.statistics(bounds::of_page(index, page), nulls, nans, rows)
    }

    fn statistics(
        &self,
        bounds: Option<(&[u8], &[u8])>,
        nulls: Option<u64>,
        nans: Option<u64>,
        rows: u64,
    ) -> Statistics {
        let nulls = nulls.filter(|_| self.trust.null_counts);
        let physical = self.column.physical_type();
        let (min, max) = bounds
            .filter(|_| self.trust.bounds)
            .and_then(|(min, max)| bounds::convert(min, max, &self.column, &self.reading))
            .unzip();
        Statistics {
            min,
            max,
            no_nulls: nulls == Some(0) || self.column.max_def_level() == 0,
            // Bounds leave NaN out.
            no_nans: nans == Some(0) || !matches!(physical, Physical::FLOAT | Physical::DOUBLE),
            only_nulls: nulls == Some(rows),
        }
    }
}
