//! The parent's side of a child process.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ferrule_loader::Secrets;

use super::{Event, Job, Target, VERB, Work};

/// A process that the library has started may hold the pipes open after the child's end. So the
/// child itself is looked at this often, and the pipes are given up this long after.
const GRACE: Duration = Duration::from_millis(250);
const EXIT_POLL: Duration = Duration::from_millis(2);
/// Ctrl-C ends the child too. This lets it end this process before that is reported as a crash.
const INTERRUPT_DELAY: Duration = Duration::from_millis(50);
/// A longer line of the library's output is passed on in parts.
const LONGEST_LINE: u64 = 1 << 20;

/// A child at work. Dropping it ends the child.
pub struct Process {
    child: Child,
    /// The child ends itself when this closes, even if this process is killed.
    _input: ChildStdin,
    events: Receiver<Event>,
    /// Disconnects when all that the library has printed is passed on.
    output: Receiver<()>,
    /// The last [`Event::Step`].
    pub step: String,
}

/// Why no event has come.
pub enum Silence {
    Ended(ExitStatus),
    TimedOut(Duration),
}

impl Process {
    pub fn start(target: &Target, work: Work) -> Result<Self> {
        let given = target.options().iter().chain(target.spec.settings.iter());
        let mut secrets = vec![Secrets::by_default(given)];
        if let Work::Check(_, settings, _) = &work {
            secrets.extend(
                settings
                    .scratch
                    .as_ref()
                    .map(|it| Secrets::by_default(it.iter())),
            );
        }
        let source = target.spec.clone();
        let job = serde_json::to_string(&Job { source, work })?;
        let mut child = Command::new(std::env::current_exe()?)
            .arg(VERB)
            .arg(&target.library.file)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start a process for the library")?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut input), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three are piped");
        };

        // With so little room, a child reads no faster than its rows are printed.
        let (sender, events) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut events = BufReader::new(stdout).lines().map_while(Result::ok);
            events.try_for_each(|line| sender.send(serde_json::from_str(&line).ok()?).ok())
        });
        let (running, output) = mpsc::channel();
        thread::spawn(move || {
            pass_on(stderr, &secrets);
            drop(running);
        });
        writeln!(input, "{job}").context("the library's process did not take its work")?;
        Ok(Self {
            child,
            _input: input,
            events,
            output,
            step: "starting".to_owned(),
        })
    }

    /// The next event other than a step. `patience` starts anew with each step.
    pub fn next(&mut self, patience: Duration) -> io::Result<Result<Event, Silence>> {
        let (mut heard, mut status) = (Instant::now(), None);
        loop {
            match self.events.recv_timeout(GRACE.min(patience)) {
                Ok(Event::Step(step)) => (self.step, heard) = (step, Instant::now()),
                Ok(event) => return Ok(Ok(event)),
                Err(RecvTimeoutError::Disconnected) => return self.wait(patience).map(Err),
                Err(RecvTimeoutError::Timeout) => {
                    if let Some(status) = status {
                        return Ok(Err(Silence::Ended(status)));
                    }
                    status = self.child.try_wait()?;
                    if status.is_none() && heard.elapsed() >= patience {
                        return Ok(Err(Silence::TimedOut(patience)));
                    }
                }
            }
        }
    }

    /// Waits for the child to exit.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Silence> {
        let started = Instant::now();
        while started.elapsed() < patience {
            if let Some(status) = self.child.try_wait()? {
                if !status.success() {
                    thread::sleep(INTERRUPT_DELAY);
                }
                return Ok(Silence::Ended(status));
            }
            thread::sleep(EXIT_POLL);
        }
        Ok(Silence::TimedOut(patience))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Neither fails but for a child that is gone already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
        let _ = self.output.recv_timeout(GRACE);
    }
}

/// Copies what the library prints or logs to standard error, without the secrets.
fn pass_on(output: impl Read, secrets: &[Secrets]) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while let Ok(1..) = output
        .by_ref()
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
    {
        let text = String::from_utf8_lossy(&line).trim_end().to_owned();
        let text = secrets
            .iter()
            .fold(text, |text, secrets| secrets.hide(&text));
        // The child must not stall because nobody listens.
        let _ = writeln!(io::stderr(), "{text}");
        line.clear();
    }
}

impl fmt::Display for Silence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(status) => write!(
                f,
                "the library crashed or ended its process ({status}); in Spark that ends the JVM"
            ),
            Self::TimedOut(patience) => write!(
                f,
                "the library hung: a call did not return within {patience:?}; if it is only slow, \
                 raise --timeout"
            ),
        }
    }
}
