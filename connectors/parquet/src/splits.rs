//! Cuts files into byte ranges and packs those into tasks, as Spark does.

use std::cmp::Reverse;
use std::ops::Range;

/// The sizes that decide how much one task reads.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    pub max_bytes: u64,
    /// What opening a file is worth, so that a task does not get countless tiny ones.
    pub open_cost: u64,
    pub min_tasks: u64,
    pub max_tasks: Option<u64>,
}

/// Some bytes of the file at a position among those that were packed.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub file: usize,
    pub bytes: Range<u64>,
}

impl Piece {
    fn length(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

impl Packing {
    /// The pieces of each task, which together cover files of these lengths once.
    pub fn pack(&self, lengths: &[u64]) -> Vec<Vec<Piece>> {
        let per_task = self.cost(lengths.iter().copied()) / self.min_tasks;
        let size = per_task.max(self.open_cost).min(self.max_bytes).max(1);

        let mut pieces = Vec::with_capacity(lengths.len());
        for (file, &length) in lengths.iter().enumerate() {
            pieces.extend((0..length.div_ceil(size)).map(|index| Piece {
                file,
                bytes: index * size..length.min((index + 1) * size),
            }));
        }
        pieces.sort_by_key(|piece| Reverse(piece.length()));

        let tasks = self.fill(&pieces, size);
        match self.max_tasks {
            Some(most) if tasks.len() as u64 > most => {
                let cost = self.cost(pieces.iter().map(Piece::length));
                self.fill(&pieces, cost.div_ceil(most))
            }
            _ => tasks,
        }
    }

    fn cost(&self, lengths: impl Iterator<Item = u64>) -> u64 {
        let costs = lengths.map(|length| length.saturating_add(self.open_cost));
        costs.fold(0, u64::saturating_add)
    }

    /// Starts a new task whenever the next piece does not fit into the last.
    fn fill(&self, pieces: &[Piece], size: u64) -> Vec<Vec<Piece>> {
        let (mut tasks, mut used) = (Vec::<Vec<Piece>>::new(), 0_u64);
        for piece in pieces {
            match tasks.last_mut() {
                Some(task) if used.saturating_add(piece.length()) <= size => {
                    task.push(piece.clone());
                }
                _ => {
                    tasks.push(vec![piece.clone()]);
                    used = 0;
                }
            }
            used = used.saturating_add(piece.length().saturating_add(self.open_cost));
        }
        tasks
    }
}
