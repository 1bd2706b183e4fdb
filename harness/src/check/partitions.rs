//! A first read of all partitions, and then the reads that retries and speculation would make.

use ferrule_loader::{Partitions, ReadSpec};
use serde::{Deserialize, Serialize};

use super::rows::{Allowance, Rows};
use super::run::{Checked, Run, counted, finding, on_another_thread, skip};
use crate::metrics::Metering;
use crate::{Plan, Source};

/// How many partitions are looked at where there is no point in taking all.
const SAMPLED_PARTITIONS: usize = 16;

const RULE: &str =
    "Spark repeats a task after a failure, so a partition must always give the same rows";

/// What one check leaves for a later one. Sent between their processes, it shows that a partition
/// can be read elsewhere than it was planned, as it must be on a cluster.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Handover(Option<FirstRead>);

#[derive(Clone, Serialize, Deserialize)]
struct FirstRead {
    spec: ReadSpec,
    /// Those that were read.
    partitions: Partitions,
    /// The count and the digest of the rows of each that was read to its end.
    whole: Vec<(usize, u64)>,
}

/// A scan with nothing pushed.
pub(super) fn full_plan(run: &Run<'_>, source: &Source) -> Checked<Plan> {
    run.step("planning a full scan");
    Ok(source.scan().plan()?)
}

/// Some of `0..count`, evenly spread, with the first and the last.
pub(super) fn spread(count: usize, most: usize) -> Vec<usize> {
    match count <= most {
        true => (0..count).collect(),
        false => (0..most).map(|at| at * (count - 1) / (most - 1)).collect(),
    }
}

pub(super) fn read(run: &Run<'_>, handover: &mut Handover) -> Checked {
    let plan = full_plan(run, &run.batch_source()?)?;
    let parts = Rows::read_partitions(run, &plan, "a full scan")?;
    let whole = Vec::from_iter(parts.iter().filter(|rows| rows.is_whole));
    let (count, rows) = (plan.partition_count(), parts.iter().map(Rows::len).sum());
    run.note(format!(
        "{} in {}",
        counted(rows, "row"),
        counted(parts.len(), "partition")
    ));
    if whole.len() < count {
        run.note(format!(
            "cut short: {} of {count} partitions were read to their end",
            whole.len()
        ));
    }
    if parts.len() < count {
        let unread = spread(count - parts.len(), SAMPLED_PARTITIONS);
        run.try_each("further first batch", unread, |index| {
            let index = parts.len() + index;
            run.step(format!(
                "reading the first batch of partition {index} of a full scan"
            ));
            Ok(plan.partition(index)?.next().transpose().map(drop)?)
        })?;
    }
    let mut partitions = plan.partitions.clone();
    partitions.partitions.truncate(parts.len());
    handover.0 = Some(FirstRead {
        spec: plan.spec.clone(),
        partitions,
        whole: whole
            .iter()
            .map(|rows| (rows.len(), rows.digest()))
            .collect(),
    });
    Ok(())
}

pub(super) fn repeat(run: &Run<'_>, handover: &Handover) -> Checked {
    let source = run.batch_source()?;
    // Before anything is planned here, which could leave behind what an executor would lack.
    if let Some(first) = &handover.0 {
        elsewhere(run, &source, first)?;
    }
    let plan = full_plan(run, &source)?;
    let parts = Rows::read_partitions(run, &plan, "a full scan")?;
    let mut indices = spread(parts.len(), SAMPLED_PARTITIONS);
    indices.reverse();
    run.try_each("partition", indices, |index| {
        overlap(run, &plan, index, &parts[index])
    })?;

    let rule = "check against data that does not change; a source must then give the same rows";
    let again = Rows::read(run, &full_plan(run, &source)?, "a second full scan")?;
    again.must_equal(&Rows::join(&plan, &parts)?, "the second scan", rule)?;
    if parts.first().is_some_and(|rows| !rows.is_whole) {
        skip!("the first partition is too long to read to its end, so no rows were compared");
    }
    Ok(())
}

fn elsewhere(run: &Run<'_>, source: &Source, first: &FirstRead) -> Checked {
    let metering = Metering::of_scan(source);
    let plan = Plan::new(
        source,
        first.spec.clone(),
        first.partitions.clone(),
        metering,
    );
    for index in spread(plan.partition_count(), SAMPLED_PARTITIONS)
        .into_iter()
        .rev()
    {
        run.step(format!(
            "reading partition {index} as an executor would, which has not planned it"
        ));
        let rows = Rows::drain(run, &plan, plan.partition(index)?, &mut Allowance::new(run))?;
        if let Some(&(count, digest)) = first.whole.get(index)
            && rows.is_whole
            && (rows.len(), rows.digest()) != (count, digest)
        {
            let (before, now) = (counted(count, "row"), rows.len());
            finding!(
                "the partition gave {before} at first, and now {now} that are not the same\n{RULE}"
            );
        }
    }
    Ok(())
}

/// Two attempts at once, each read by another thread than opened it.
fn overlap(run: &Run<'_>, plan: &Plan, index: usize, expected: &Rows) -> Checked {
    run.step(format!("reading partition {index} in two tasks at once"));
    let attempts = [
        plan.partition(index)?,
        on_another_thread(|| plan.partition(index))?,
    ];
    let drain = |attempt| Rows::drain(run, plan, attempt, &mut Allowance::new(run));
    let results = std::thread::scope(|scope| {
        let threads = attempts.map(|attempt| scope.spawn(move || drain(attempt)));
        threads.map(|thread| {
            thread
                .join()
                .unwrap_or_else(|it| std::panic::resume_unwind(it))
        })
    });
    (results.into_iter()).try_for_each(|rows| rows?.must_equal(expected, "one of them", RULE))
}
