//! Lets the driver wait for many files at once.

use std::{panic, thread};

use ferrule_sdk::Result;

/// More than there may be cores, since the threads mostly wait for a store.
const THREADS: usize = 16;

/// The results in the order of `items`, or the first error in that order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let run = |share: &[T]| share.iter().map(&work).collect::<Result<Vec<R>>>();
    if items.len() < 2 {
        return run(items);
    }
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(THREADS));
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(|| run(share))));
        let mut results = Vec::with_capacity(items.len());
        for thread in threads {
            results.extend(
                thread
                    .join()
                    .unwrap_or_else(|it| panic::resume_unwind(it))?,
            );
        }
        Ok(results)
    })
}
