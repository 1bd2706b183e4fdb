//! Micro-batches, read once and then again as after a restart.

use super::cancellation::cancel_tasks;
use super::rows::Rows;
use super::run::{Checked, Run, counted, on_another_thread, skip};
use crate::Stream;

const MICRO_BATCHES: usize = 3;

struct MicroBatch {
    start: String,
    end: String,
    rows: Rows,
}

pub(super) fn replay(run: &Run<'_>) -> Checked {
    let source = run.source_that(|can| can.micro_batch_read, "streaming reads")?;
    run.step("starting a stream");
    let mut stream = source.stream_in(&run.settings.folder)?;
    let batches = first_batches(run, &mut stream)?;
    let ([first, ..], [.., last]) = (&batches[..], &batches[..]) else {
        skip!("the stream starts, but has nothing after its initial offset");
    };

    run.step("restarting the stream from its checkpoint");
    let mut stream = on_another_thread(|| stream.restart())?.available_now();
    for MicroBatch { start, end, rows } in &batches {
        let rule = "the same two offsets must always give the same rows, also after a restart";
        let again = read(run, &mut stream, start, end, "replayed micro-batch")?;
        again.must_equal(rows, "the replay", rule)?;
    }
    if batches.len() > 1 {
        let apart = first
            .rows
            .and(batches[1..].iter().map(|batch| &batch.rows))?;
        let joined = read(
            run,
            &mut stream,
            &first.start,
            &last.end,
            "joined micro-batch",
        )?;
        let rule = "a micro-batch has the rows after its start, up to and including its end";
        joined.must_equal(&apart, "compared with its parts, it", rule)?;
    }
    run.step("planning the first micro-batch again");
    cancel_tasks(
        run,
        &stream.plan(&first.start, &first.end)?,
        "a micro-batch",
    )?;

    let rows = counted(batches.iter().map(|batch| batch.rows.len()).sum(), "row");
    run.note(format!(
        "{rows} in {}",
        counted(batches.len(), "micro-batch")
    ));
    if batches.iter().any(|batch| !batch.rows.is_whole) {
        run.note("a micro-batch was cut short, and so its replay was not compared");
    }
    commit(run, &mut stream, first, last)?;
    run.step(format!("asking for the offset after {:.100}", last.end));
    stream.latest_offset(&last.end)?;
    run.step("closing the stream");
    Ok(())
}

fn first_batches(run: &Run<'_>, stream: &mut Stream) -> Checked<Vec<MicroBatch>> {
    run.step("asking for the initial offset");
    let (mut start, mut batches) = (stream.initial_offset()?, Vec::new());
    while batches.len() < MICRO_BATCHES {
        run.step(format!("asking for the offset after {start:.100}"));
        let end = on_another_thread(|| stream.latest_offset(&start))?;
        if end == start {
            break;
        }
        let rows = read(run, stream, &start, &end, "micro-batch")?;
        let start = std::mem::replace(&mut start, end.clone());
        batches.push(MicroBatch { start, end, rows });
    }
    Ok(batches)
}

fn read(run: &Run<'_>, stream: &mut Stream, start: &str, end: &str, kind: &str) -> Checked<Rows> {
    let what = format!("the {kind} from {start:.100} to {end:.100}");
    run.step(format!("planning {what}"));
    Rows::read(run, &stream.plan(start, end)?, &what)
}

/// Commits only the first micro-batch, which must leave the later ones alone.
fn commit(run: &Run<'_>, stream: &mut Stream, first: &MicroBatch, last: &MicroBatch) -> Checked {
    if !run.settings.commit_offsets {
        run.note("no offset was committed, since that may consume the data");
        return Ok(());
    }
    run.step(format!("committing the offset {:.100}", first.end));
    stream.commit(&first.end)?;
    if first.end != last.end {
        let rule = "a commit may drop only the rows up to its offset";
        let rows = read(
            run,
            stream,
            &last.start,
            &last.end,
            "uncommitted micro-batch",
        )?;
        rows.must_equal(
            &last.rows,
            "after an earlier offset was committed, it",
            rule,
        )?;
    }
    Ok(())
}
