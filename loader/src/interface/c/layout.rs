//! Tells the released function table from two pre-release ones, which also claim ABI version 1.
//!
//! No field names the layout, and calling through the wrong one crashes. But an operation's slots
//! are set or NULL together, and the layouts put them in different places.

use crate::LoadError;

/// The size of the longest table in any layout.
pub(super) const LONGEST_TABLE: usize = 248;

/// The byte offsets of `create_reader`, `create_stream_reader` and `create_writer` in all layouts.
const CREATORS: [usize; 3] = [40, 48, 56];

struct Layout {
    name: &'static str,
    read: usize,
    /// For each creator, the slots that it requires and those that it may have.
    operations: [(&'static [usize], &'static [usize]); 3],
}

const FINAL: Layout = Layout {
    name: "Final",
    read: 144,
    operations: [
        (&[88, 96], &[72, 80, 224]),
        (&[104, 112, 120, 136], &[128, 216]),
        (&[152, 160, 168, 176, 184, 192, 200, 208], &[]),
    ],
};

const PRE_RELEASE: [Layout; 2] = [
    Layout {
        name: "Pinned",
        read: 168,
        operations: [
            (&[96, 112], &[72, 80, 88, 104]),
            (&[120, 128, 136, 160], &[144, 152]),
            (&[184, 192, 200, 208, 216, 224, 232, 240], &[176]),
        ],
    },
    Layout {
        name: "Middle",
        read: 160,
        operations: [
            (&[88, 104], &[72, 80, 96, 240]),
            (&[112, 120, 128, 152], &[136, 144]),
            (&[176, 184, 192, 200, 208, 216, 224, 232], &[168]),
        ],
    },
];

impl Layout {
    fn fits(&self, slots: &[usize]) -> bool {
        let is_set = |offset: &usize| {
            slots
                .get(offset / 8 - 2)
                .is_some_and(|&address| address != 0)
        };
        let consistent = |(creator, (required, optional)): (&usize, (&[usize], &[usize]))| {
            if is_set(creator) {
                required.iter().all(is_set)
            } else {
                !required.iter().chain(optional).any(is_set)
            }
        };
        CREATORS.iter().zip(self.operations).all(consistent)
            && is_set(&self.read) == CREATORS[..2].iter().any(is_set)
    }
}

/// Takes a table's function pointers. A table that fits no layout passes: its missing functions
/// are then reported by name.
pub(super) fn refuse_pre_release(slots: &[usize]) -> Result<(), LoadError> {
    match PRE_RELEASE.iter().find(|layout| layout.fits(slots)) {
        Some(layout) if !FINAL.fits(slots) => Err(LoadError::Invalid(format!(
            "its function table has the pre-release {} layout; rebuild it against the {} layout of spark_datasource.h",
            layout.name, FINAL.name
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every table of a layout with one or two operations, full-length and cut after its last function.
    fn tables(layout: &Layout) -> Vec<Vec<usize>> {
        let mut tables = Vec::new();
        for chosen in 1..0b111 {
            let has = |operation: &usize| chosen >> operation & 1 == 1;
            let mut required = vec![24, 64];
            let mut optional = Vec::new();
            for operation in (0..3).filter(has) {
                required.push(CREATORS[operation]);
                required.extend(layout.operations[operation].0);
                optional.extend(layout.operations[operation].1);
            }
            required.extend((has(&0) || has(&1)).then_some(layout.read));
            for subset in 0..1 << optional.len() {
                let extras = optional
                    .iter()
                    .enumerate()
                    .filter(|(bit, _)| subset >> bit & 1 == 1);
                let offsets: Vec<usize> = required
                    .iter()
                    .chain(extras.map(|(_, offset)| offset))
                    .copied()
                    .collect();
                for size in [LONGEST_TABLE, offsets.iter().max().unwrap() + 8] {
                    tables.push(
                        (16..size)
                            .step_by(8)
                            .map(|offset| usize::from(offsets.contains(&offset)))
                            .collect(),
                    );
                }
            }
        }
        tables
    }

    #[test]
    fn final_tables_pass() {
        for table in tables(&FINAL) {
            assert_eq!(refuse_pre_release(&table), Ok(()), "{table:?}");
        }
    }

    #[test]
    fn pre_release_tables_are_refused_by_name() {
        for layout in &PRE_RELEASE {
            for table in tables(layout) {
                let message = refuse_pre_release(&table).unwrap_err().to_string();
                assert!(
                    message.contains(layout.name) && message.contains("rebuild"),
                    "{table:?}: {message}"
                );
            }
        }
    }

    #[test]
    fn a_table_that_fits_nothing_is_read_as_final() {
        let only_create_reader = [0, 1, 0, 1, 0, 0, 1];
        assert_eq!(refuse_pre_release(&only_create_reader), Ok(()));
    }
}
