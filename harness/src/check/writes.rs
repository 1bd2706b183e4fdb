//! The commit protocol, at the scratch destination.

use std::hash::{BuildHasher, RandomState};

use arrow_array::RecordBatch;

use super::destination::Destination;
use super::run::{Checked, Run, on_another_thread};
use crate::Write;

const ADDS: &str = "a commit adds the rows of the attempts whose messages it gets, and no others";
const STAGES: &str = "nothing of a write may show before its commit";
const DISCARDS: &str = "an abort leaves the destination as it was before the write";
const REPLACES: &str = "an overwrite leaves only its own rows";

pub(super) fn append(run: &Run<'_>) -> Checked {
    let mut to = Destination::open(run, |can| can.batch_write, "batch writes")?;
    let write = to.write();
    plain(run, &mut to, &write, "an append")?;
    with_retries(run, &mut to, &write, "an append with retried tasks")?;

    run.step("running an append of no rows");
    write.run(&[to.no_batch()])?;
    to.must_be_unchanged("after an append of no rows", ADDS)
}

pub(super) fn abort(run: &Run<'_>) -> Checked {
    let mut to = Destination::open(run, |can| can.batch_write, "batch writes")?;
    let write = to.write();
    plain(run, &mut to, &write, "an append")?;

    run.step("aborting an append before its tasks");
    write.start()?.abort(&[None])?;
    to.must_be_unchanged("after an append was aborted before its tasks", DISCARDS)?;

    aborted(run, &mut to, &write, "an append")?;
    plain(run, &mut to, &write, "an append that follows an abort").map(drop)
}

pub(super) fn overwrite(run: &Run<'_>) -> Checked {
    let mut to = Destination::open(run, |can| can.batch_overwrite, "batch overwrites")?;
    let write = to.write();
    plain(run, &mut to, &write, "an append")?;
    let write = write.overwrite();
    aborted(run, &mut to, &write, "an overwrite")?;
    replacing(run, &mut to, &write, "an overwrite")?;

    run.step("running an overwrite with no rows");
    write.run(&[to.no_batch()])?;
    to.must_have_only(&[], "after an overwrite with no rows", REPLACES)
}

pub(super) fn epochs(run: &Run<'_>) -> Checked {
    let mut to = Destination::open(run, |can| can.streaming_write, "streaming writes")?;
    let (write, query) = (to.write(), query_id());
    let epoch = |number| write.clone().epoch(&query, number);
    let first = plain(run, &mut to, &epoch(0), "epoch 0")?;

    run.step("committing epoch 0 again");
    epoch(0).run(&first)?;
    let rule =
        "Spark replays an epoch after a restart: know it by its query id and number, and drop it";
    to.must_be_unchanged("after epoch 0 was committed again", rule)?;

    aborted(run, &mut to, &epoch(0), "a replay of the committed epoch 0")?;
    aborted(run, &mut to, &epoch(1), "epoch 1")?;
    with_retries(run, &mut to, &epoch(1), "the second try at epoch 1")?;
    plain(
        run,
        &mut to,
        &write.clone().epoch(query_id(), 0),
        "epoch 0 of another query",
    )?;
    if to.can.streaming_overwrite {
        aborted(
            run,
            &mut to,
            &epoch(2).overwrite(),
            "an epoch of complete output",
        )?;
        replacing(
            run,
            &mut to,
            &epoch(2).overwrite(),
            "an epoch of complete output",
        )?;
    }
    Ok(())
}

/// A new one in the form of Spark's, which are random UUIDs.
fn query_id() -> String {
    let [high, low] = [0, 1].map(|part| RandomState::new().hash_one(part));
    let (first, second, last) = (high >> 32, high & 0xffff, low >> 16);
    format!("{first:08x}-{second:04x}-4000-8000-{last:012x}")
}

fn plain(
    run: &Run<'_>,
    to: &mut Destination<'_>,
    write: &Write,
    what: &str,
) -> Checked<[RecordBatch; 2]> {
    let rows = [to.new_rows()?, to.new_rows()?];
    run.step(format!("running {what}"));
    write.run(&rows)?;
    to.must_have_gained(&rows, &format!("after {what}"), ADDS)?;
    Ok(rows)
}

/// Partition 0 has an attempt that fails, 1 has two that succeed, and 2 has no rows.
///
/// No two attempts are open at once, so a sink that locks its destination for each is not stuck.
fn with_retries(run: &Run<'_>, to: &mut Destination<'_>, write: &Write, what: &str) -> Checked {
    let rows = [to.new_rows()?, to.new_rows()?, to.new_rows()?];
    run.step(format!("starting {what}"));
    let mut writer = write.start()?;

    run.step(format!("aborting a task of {what}"));
    let mut failed = writer.task(0)?;
    failed.write(&rows[0])?;
    failed.abort()?;

    run.step(format!("running the tasks of {what}"));
    let mut retry = on_another_thread(|| writer.task(0))?;
    retry.write(&rows[0])?;
    on_another_thread(|| retry.write(&rows[1]))?;
    let retried = retry.commit()?;
    let _lost_with_its_executor = writer.run_task(1, &rows[2])?;
    let messages = [
        retried,
        writer.run_task(1, &rows[2])?,
        writer.task(2)?.commit()?,
    ];
    to.must_not_show_yet(what, STAGES)?;

    run.step(format!("committing {what}"));
    on_another_thread(|| writer.commit(&messages))?;
    to.must_have_gained(&rows, &format!("after {what}"), ADDS)
}

/// Partition 0 commits, 1 is killed, and 2 never starts.
fn aborted(run: &Run<'_>, to: &mut Destination<'_>, write: &Write, what: &str) -> Checked {
    run.step(format!("running the tasks of {what}, to abort it"));
    let mut writer = write.start()?;
    let message = writer.run_task(0, &to.new_rows()?)?;
    let mut task = writer.task(1)?;
    task.write(&to.new_rows()?)?;

    run.step(format!("killing a task of {what}"));
    task.kill_switch().kill();
    // The host fails this call if the library does not.
    let _ = task.write(&to.new_rows()?);
    task.abort()?;

    run.step(format!("aborting {what}"));
    writer.abort(&[Some(message), None, None])?;
    to.must_be_unchanged(&format!("after {what} was aborted"), DISCARDS)
}

fn replacing(run: &Run<'_>, to: &mut Destination<'_>, write: &Write, what: &str) -> Checked {
    let rows = to.new_rows()?;
    run.step(format!("running the task of {what}"));
    let mut writer = write.start()?;
    let message = writer.run_task(0, &rows)?;
    to.must_not_show_yet(what, STAGES)?;

    run.step(format!("committing {what}"));
    writer.commit(&[message])?;
    to.must_have_only(&[rows], &format!("after {what}"), REPLACES)
}
