//! Scans with columns, a limit or a filter pushed, each compared with the full scan.

use std::cell::Cell;

use super::fields::last_fields;
use super::filters::{derive, value_at};
use super::partitions::{full_plan, spread};
use super::rows::Rows;
use super::run::{Checked, Run, counted, finding, skip};
use crate::{Error, Filter, Result, Scan, Source};

/// How many columns of a wide table are read alone.
const SAMPLED_COLUMNS: usize = 32;

const LIMIT_RULE: &str = "a limit may leave more rows, but never fewer";
const FILTER_RULE: &str = "a source may keep rows that do not match, but never drop one that does";

struct FullScan<'a> {
    run: &'a Run<'a>,
    source: Source,
    rows: Rows,
    /// How many scans could show whether a row is lost, and how many were cut too short for that.
    proven: Cell<usize>,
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
            proven: Cell::new(0),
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

    fn count(&self, is_proven: bool) {
        let counter = if is_proven {
            &self.proven
        } else {
            &self.unproven
        };
        counter.update(|count| count + 1);
    }

    /// Says what could not be shown.
    fn conclude(&self) -> Checked {
        let (run, unproven) = (self.run, counted(self.unproven.get(), "scan"));
        if self.proven.get() == 0 {
            skip!("{unproven} ran, but had too many rows to show that none is lost");
        }
        if !self.rows.is_whole {
            let rows = counted(self.rows.len(), "row");
            run.note(format!("the full scan was cut short at {rows}"));
        }
        if self.unproven.get() > 0 {
            run.note(format!(
                "{unproven} had too many rows to show that none is lost"
            ));
        }
        Ok(())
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
        let expected = full.rows.project(&columns)?;
        full.count(expected.can_be_sought_in(&rows));
        let difference = rows.difference(&expected);
        full.judge(&what, difference.map(|it| format!("the pruned scan {it}")))
    })?;
    if full
        .source
        .in_loader()
        .scan_features()
        .map_err(Error::from)?
        .prunes_fields
    {
        prune_fields(&full)?;
    }
    full.conclude()
}

fn prune_fields(full: &FullScan<'_>) -> Checked {
    let batch = &full.rows.batch;
    let narrowed = (0..batch.num_columns()).filter_map(|at| last_fields(batch, at).transpose());
    let narrowed = narrowed.take(SAMPLED_COLUMNS).collect::<Result<_>>()?;
    full.run.try_each("nested projection", narrowed, |batch| {
        let name = batch.schema_ref().field(0).name();
        let what = format!("a scan of only the last fields in `{name:.100}`");
        let rows = full.read_variant(&full.source.scan().fields(batch.schema()), &what)?;
        let difference = rows.difference(&Rows::new(batch, full.rows.is_whole));
        full.judge(&what, difference.map(|it| format!("the pruned scan {it}")))
    })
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
        let (due, given) = (limit.min(count), counted(rows.len(), "row"));
        full.count(rows.is_whole || rows.len() >= due);
        let problem = match rows.is_whole && rows.len() < due {
            true => Some(format!(
                "the scan has {given} of the {due} due\n{LIMIT_RULE}"
            )),
            false => surplus(&rows, &full.rows),
        };
        full.judge(&what, problem)
    })?;
    full.conclude()
}

pub(super) fn filters(run: &Run<'_>) -> Checked {
    let full = FullScan::read(run)?;
    let filters = derive(&full.rows.batch);
    if filters.is_empty() {
        skip!("no column has a type that filters are pushed for");
    }
    let mut narrowed = 0;
    let numbered = filters.into_iter().enumerate().collect();
    run.try_each("filter", numbered, |(index, filter)| {
        // A domain's path counts in the whole schema, which is easily confused with the pruned one.
        narrowed += usize::from(try_filter(&full, &filter, index % 3 == 2)?);
        Ok(())
    })?;
    run.note(format!("the source skipped rows for {narrowed} of them"));
    full.conclude()
}

/// Says whether the source has skipped any rows.
fn try_filter(full: &FullScan<'_>, filter: &Filter, is_pruned: bool) -> Checked<bool> {
    let batch = &full.rows.batch;
    let matches = |row| filter.of(&|column| value_at(batch, column, row)) == Some(true);
    let (mut all, mut matching) = (full.rows.clone(), full.rows.select(matches)?);
    let mut scan = full.source.scan().filter(filter.clone());
    let mut what = format!("a scan where {:.200}", filter.to_string());
    if is_pruned {
        let is_read = |&at: &usize| filter.reads(batch.schema_ref().field(at).name());
        let columns = Vec::from_iter((0..batch.num_columns()).filter(is_read));
        (all, matching) = (all.project(&columns)?, matching.project(&columns)?);
        scan = scan.columns(full.names(&columns));
        what += ", of only the filter's columns";
    }
    let rows = full.read_variant(&scan, &what)?;
    full.count(matching.can_be_sought_in(&rows));
    let problem = match matching.not_in(&rows) {
        Some(lost) => Some(format!("the scan lacks {lost}\n{FILTER_RULE}")),
        None => surplus(&rows, &all),
    };
    full.judge(&what, problem)?;
    Ok(rows.is_whole && rows.len() < all.len())
}

fn surplus(rows: &Rows, all: &Rows) -> Option<String> {
    Some(format!("the scan has a surplus of {}", rows.not_in(all)?))
}
