//! Which slots are set, for each combination of traits.
//!
//! A host tells the layout from that: an operation's slots are all set or all NULL.

use std::collections::BTreeSet;

use ferrule_abi::SparkDsInit;
use ferrule_sdk::__private::{Export, Library, Probe};

use crate::host;
use crate::sources::Echo;
use crate::streams::Ticker;
use crate::writes::Ledger;

const ALWAYS: [usize; 3] = [16, 24, 64];
const WRITE: &[usize] = &[56, 152, 160, 168, 176, 184, 192, 200, 208];
/// The byte offsets in the Final layout, by the bits of [`Having`].
const SLOTS: [&[usize]; 5] = [
    &[32],
    &[40, 72, 80, 88, 96, 144, 224],
    &[48, 104, 112, 120, 128, 136, 144, 216],
    WRITE,
    WRITE,
];

/// A library whose source has the traits that these bits choose.
struct Having<const TRAITS: u8>;

const fn when<T: Copy>(bit: u8, operation: Option<T>) -> Option<T> {
    if bit == 0 { None } else { operation }
}

impl<const TRAITS: u8> Library for Having<TRAITS> {
    const EXPORTS: &'static [Export] = &[Export {
        settings: &[],
        complete_schema: None,
        name: "any",
        counters: &[],
        create: Probe::<Echo>::CREATE,
        infer_schema: when(TRAITS & 1, Probe::<Echo>::INFER_SCHEMA),
        batch_read: when(TRAITS & 2, Probe::<Echo>::BATCH_READ),
        advise: None,
        stream_read: when(TRAITS & 4, Probe::<Ticker>::STREAM_READ),
        batch_write: when(TRAITS & 8, Probe::<Ledger>::BATCH_WRITE),
        stream_write: when(TRAITS & 16, Probe::<Ledger>::STREAM_WRITE),
    }];
}

macro_rules! entry_points {
    ($($traits:literal)+) => { [$(host::entry_point::<Having<$traits>> as SparkDsInit),+] };
}

#[test]
fn every_combination_has_exactly_the_slots_of_its_operations() {
    let entry_points = entry_points!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
    );
    for (traits, entry_point) in entry_points.into_iter().enumerate() {
        let chosen = (0..SLOTS.len()).filter(|bit| traits >> bit & 1 == 1);
        let expected = chosen.flat_map(|bit| SLOTS[bit]).chain(&ALWAYS).copied();
        let table = host::init_with(entry_point).unwrap();
        assert_eq!((table.size, table.abi_version), (232, 1));
        assert_eq!(host::set_slots(table), BTreeSet::from_iter(expected));
    }
}
