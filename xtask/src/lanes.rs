//! Runs pytest twice at a time. One run spends much of its time waiting, and leaves a core idle.

use std::io::{self, Write};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Result, ensure};

/// pytest's exit code when its arguments select nothing.
const NO_TESTS: i32 = 5;

/// Takes named commands, and returns the names of those that failed.
pub fn run(commands: Vec<(String, Command)>) -> Result<Vec<String>> {
    let is_alone = commands.len() == 1;
    let waiting = Mutex::new(commands.into_iter());
    let next = || {
        waiting
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .next()
    };
    let lane = || {
        let mut ends = Vec::new();
        while let Some((name, mut command)) = next() {
            eprintln!("Testing with {name}");
            let status = if is_alone {
                command.status()?
            } else {
                let output = command.output()?;
                let title = format!("\nResults with {name}\n");
                let text = [title.as_bytes(), &output.stdout, &output.stderr].concat();
                io::stdout().write_all(&text)?;
                output.status
            };
            ends.push((name, status.code()));
        }
        io::Result::Ok(ends)
    };
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(lane);
        (lane(), other.join().expect("a lane does not panic"))
    });
    let mut ends = [first?, second?].concat();
    ends.retain(|(_, code)| *code != Some(NO_TESTS));
    ensure!(!ends.is_empty(), "no test was selected");
    ends.retain(|(_, code)| *code != Some(0));
    Ok(ends.into_iter().map(|(name, _)| name).collect())
}
