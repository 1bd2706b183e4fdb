//! Scans with columns, a limit or a filter pushed, each compared with the full scan.

use std::cell::Cell;

use super::filters::{derive, value_at};
use super::partitions::{full_plan, spread};
use super::rows::Rows;
use super::run::{Checked, Run, counted, finding, skip};
use crate::{Scan, Source};

/// How many columns of a wide table are read alone.
const SAMPLED_COLUMNS: usize = 32;

struct FullScan<'a> {
    run: &'a Run<'a>,
    source: Source,
    rows: Rows,
    /// How many scans were cut short, and so cannot show that a row is lost.
    unproven: Cell<usize>,
}

impl<'a> FullScan<'a> {
    fn read(run: &'a Run<'a>) -> Checked<Self> {
        let source = run.batch_source()?;
        let rows = Rows::read(run, &full_plan(run, &source)?, "a full scan")?;
        Ok(Self {
            run,
            source,
            rows,
            unproven: Cell::new(0),
        })
    }

    fn read_variant(&self, scan: &Scan, what: &str) -> Checked<Rows> {
        self.run.step(format!("planning {what}"));
        Rows::read(self.run, &scan.plan()?, what)
    }

    /// Makes a finding of a `problem`, unless the data itself has changed meanwhile.
    fn judge(&self, what: &str, problem: Option<String>) -> Checked {
        let Some(problem) = problem else {
            return Ok(());
        };
        if Self::read(self.run)?.rows.difference(&self.rows).is_some() {
            skip!("the rows differ from one full scan to the next, so none can be compared");
        }
        self.run.step(format!("comparing {what} with a full scan"));
        finding!("{problem}")
    }

    fn count_unproven(&self, is_proven: bool) {
        self.unproven
            .update(|count| count + usize::from(!is_proven));
    }

    fn note_gaps(&self) {
        if !self.rows.is_whole {
            let rows = counted(self.rows.len(), "row");
            self.run
                .note(format!("the full scan was cut short at {rows}"));
        }
        if let count @ 1.. = self.unproven.get() {
            let scans = counted(count, "scan");
            self.run.note(format!(
                "{scans} had too many rows to show that none is lost"
            ));
        }
    }

    fn names(&self, columns: &[usize]) -> Vec<String> {
        let schema = self.rows.batch.schema_ref();
        Vec::from_iter(columns.iter().map(|&at| schema.field(at).name().clone()))
    }
}

pub(super) fn pruning(run: &Run<'_>) -> Checked {
    let full = FullScan::read(run)?;
    let width = full.rows.batch.num_columns();
    let mut choices = vec![Vec::new()];
    if width > 2 {
        choices.extend([(1..width).collect(), (0..width).step_by(2).collect()]);
    }
    if width > 1 {
        choices.extend(
            spread(width, SAMPLED_COLUMNS)
                .into_iter()
                .rev()
                .map(|at| vec![at]),
        );
    }
    run.try_each("projection", choices, |columns| {
        let names = full.names(&columns);
        let what = match &names[..] {
            [] => "a scan of no columns".to_owned(),
            _ => format!("a scan of only `{:.100}`", names.join("`, `")),
        };
        let rows = full.read_variant(&full.source.scan().columns(names), &what)?;
        full.count_unproven(rows.is_whole);
        let difference = rows.difference(&full.rows.project(&columns)?);
        full.judge(&what, difference.map(|it| format!("the pruned scan {it}")))
    })?;
    full.note_gaps();
    Ok(())
}

pub(super) fn limit(run: &Run<'_>) -> Checked {
    let full = FullScan::read(run)?;
    let count = full.rows.len();
    let mut limits = vec![1, 2, count / 2, count.saturating_sub(1), count, count + 1];
    limits.push(i32::MAX as usize);
    limits.retain(|&limit| limit > 0);
    limits.sort_unstable();
    limits.dedup();
    run.try_each("limit", limits, |limit| {
        let what = format!("a scan with the limit {limit}");
        let rows = full.read_variant(&full.source.scan().limit(limit), &what)?;
        let (due, given) = (limit.min(count), rows.len());
        full.count_unproven(rows.is_whole || given >= due);
        let too_few = (rows.is_whole && given < due).then(|| {
            let given = counted(given, "row");
            format!("the scan has {given} where {due} are due\na limit may leave more rows, but never fewer")
        });
        let surplus = rows.not_in(&full.rows).map(|it| format!("the scan has a surplus of {it}"));
        full.judge(&what, too_few.or(surplus))
    })?;
    full.note_gaps();
    Ok(())
}

pub(super) fn filters(run: &Run<'_>) -> Checked {
    let full = FullScan::read(run)?;
    let batch = &full.rows.batch;
    let filters = derive(batch);
    if filters.is_empty() {
        skip!("no column has a type that filters are pushed for");
    }
    let mut narrowed = 0;
    run.try_each(
        "filter",
        filters.into_iter().enumerate().collect(),
        |(index, filter)| {
            let matches = |row| filter.of(&|column| value_at(batch, column, row)) == Some(true);
            let (mut all, mut matching) = (full.rows.clone(), full.rows.select(matches)?);
            let mut scan = full.source.scan().filter(filter.clone());
            let mut what = format!("a scan where {:.200}", filter.to_string());
            // A domain's path counts in the whole schema, which is easily confused with the pruned one.
            if index % 3 == 2 {
                let is_read = |&at: &usize| filter.reads(batch.schema_ref().field(at).name());
                let columns = Vec::from_iter((0..batch.num_columns()).filter(is_read));
                (all, matching) = (all.project(&columns)?, matching.project(&columns)?);
                scan = scan.columns(full.names(&columns));
                what += ", of only the filter's columns";
            }
            let rows = full.read_variant(&scan, &what)?;
            full.count_unproven(rows.is_whole);
            narrowed += usize::from(rows.is_whole && rows.len() < all.len());
            let rule =
                "a source may keep rows that do not match, but must never drop one that does";
            let lost = matching
                .not_in(&rows)
                .map(|it| format!("the scan lacks {it}\n{rule}"));
            let surplus = || {
                rows.not_in(&all)
                    .map(|it| format!("the scan has a surplus of {it}"))
            };
            full.judge(&what, lost.or_else(surplus))
        },
    )?;
    run.note(format!("the source skipped rows for {narrowed} of them"));
    full.note_gaps();
    Ok(())
}
