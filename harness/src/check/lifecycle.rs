//! Making and closing sources, and asking for their schema.

use super::destination::scratch_source;
use super::run::{Checked, Run, Stop, counted, finding, on_another_thread, skip};
use crate::Capabilities;

pub(super) fn handles(run: &Run<'_>) -> Checked {
    let (source, first) = match run.capabilities() {
        Err(Stop::Skip(_)) => {
            run.step("creating the source with the scratch options");
            let source = scratch_source(run)?;
            let capabilities = source.capabilities()?;
            (source, capabilities)
        }
        capabilities => (run.source.clone(), capabilities?),
    };
    run.step("creating and closing the source on several threads at once");
    let again = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| source.capabilities()));
        threads.map(|thread| thread.join().expect("the loader does not panic"))
    });
    for capabilities in again {
        if capabilities? != first {
            finding!(
                "the source claims other capabilities each time it is made from the same options"
            );
        }
    }
    match operations(first) {
        names if names.is_empty() => finding!("the source claims neither to read nor to write"),
        names => run.note(names.join(", ")),
    }
    Ok(())
}

fn operations(can: Capabilities) -> Vec<&'static str> {
    let all = [
        (can.batch_read, "batch read"),
        (can.micro_batch_read, "streaming read"),
        (can.batch_write, "batch write"),
        (can.streaming_write, "streaming write"),
    ];
    Vec::from_iter(
        all.into_iter()
            .filter_map(|(can, name)| can.then_some(name)),
    )
}

pub(super) fn schema(run: &Run<'_>) -> Checked {
    let source = run.source_that(|can| can.batch_read || can.micro_batch_read, "reads")?;
    let first = source.spark_schema()?;
    if run.source.given_schema.is_some() {
        skip!("a schema was given, so the source is not asked");
    }
    run.step("inferring the schema again");
    let second = on_another_thread(|| run.source.schema())?;
    if second != source.schema()? {
        let second = source.with_schema(second).spark_schema()?;
        finding!("the schema was {first} and then {second}, or its nullability changed");
    }
    run.note(counted(second.fields().len(), "column"));
    Ok(())
}
