//! Tasks that end before their partition does.

use super::partitions::full_plan;
use super::rows::{Allowance, Rows};
use super::run::{Checked, Run, finding, on_another_thread, skip};
use crate::{Partition, Plan};

/// How far to look for a partition, and in it for a batch, that has rows.
const SEARCH: usize = 64;
/// How many rows of a batch are enough to tell whether it is still there.
const SAMPLED_ROWS: usize = 1024;

pub(super) fn batch_read(run: &Run<'_>) -> Checked {
    let plan = full_plan(run, &run.batch_source()?)?;
    if !cancel_tasks(run, &plan, "a full scan")? {
        skip!("no partition with rows was found");
    }
    Ok(())
}

/// Says whether the plan had a partition to try it on.
pub(super) fn cancel_tasks(run: &Run<'_>, plan: &Plan, what: &str) -> Checked<bool> {
    for index in 0..plan.partition_count().min(SEARCH) {
        let what = format!("partition {index} of {what}");
        run.step(format!("reading {what}"));
        let rows = Rows::drain(run, plan, plan.partition(index)?, &mut Allowance::new(run))?;
        if rows.len() == 0 {
            continue;
        }
        run.step(format!("releasing {what} unread, on another thread"));
        let unread = plan.partition(index)?;
        on_another_thread(move || drop(unread));

        run.step(format!("releasing {what} before its batch"));
        outlive(plan.partition(index)?)?;

        for batches in [0, 1] {
            run.step(format!(
                "killing the task of {what} after {batches} of its batches"
            ));
            kill(run, plan.partition(index)?, batches, rows.len())?;
        }
        run.step(format!("reading {what} again after its task was killed"));
        let again = Rows::drain(run, plan, plan.partition(index)?, &mut Allowance::new(run))?;
        // Whether a partition repeats at all is another check's business.
        if again.is_whole && again.len() == 0 {
            finding!("the partition is now empty\nthe end of one attempt must not affect the next");
        }
        return Ok(true);
    }
    Ok(false)
}

/// Spark may release a stream while another thread still reads its batch.
fn outlive(mut partition: Partition) -> Checked {
    for _ in 0..SEARCH {
        match partition.next_up_to(SAMPLED_ROWS)? {
            Some(batch) if batch.num_rows() > 0 => {
                partition.stream.finish(true);
                let after = Rows::new(partition.copy(0..batch.num_rows())?, true);
                let rule = "a batch must stay valid until its own release, also after its stream's";
                return after.must_equal(&Rows::new(batch, true), "the batch now", rule);
            }
            Some(_) => {}
            None => break,
        }
    }
    Ok(())
}

/// A library need not notice a kill, but one that does must fail. `known_rows` is the least that
/// the partition has.
fn kill(run: &Run<'_>, mut partition: Partition, batches: usize, known_rows: usize) -> Checked {
    let mut given = 0;
    for batch in partition.by_ref().take(batches) {
        given += batch?.num_rows();
    }
    partition.kill_switch().kill();
    for batch in partition.by_ref().take(SEARCH) {
        run.beat();
        // The host fails the task itself once the library has heard of the kill, which would hide
        // the last batch, but not an end marker.
        given += batch.map_or(0, |batch| batch.num_rows());
        if given >= known_rows {
            break;
        }
    }
    if given < known_rows && partition.stream.saw_end_marker() {
        finding!(
            "the stream ended as if it were complete, after {given} of at least {known_rows} rows\n\
             a stream that stops because its task was interrupted must fail"
        );
    }
    Ok(())
}
