//! Parquet's mix of repeated and bit-packed runs, in which it stores nulls and dictionary indices.

use bytes::Bytes;
use thiserror::Error;

/// A short run is written as this many values, which is quicker than a loop of its own length.
/// An output needs as much room to spare.
pub const STRIDE: usize = 16;

/// The most bits that one load gives, from any bit on.
const LOAD_BITS: usize = 56;

/// Cheaper to make than the SDK's error, which matters in these loops.
#[derive(Debug, Error)]
#[error("a page has {0}")]
pub struct Damage(&'static str);

type Result<T> = std::result::Result<T, Damage>;

pub struct Runs {
    data: Bytes,
    width: usize,
    /// Where the next run starts.
    next: usize,
    /// The rest of the current run.
    run: Run,
    left: usize,
}

#[derive(Clone, Copy)]
enum Run {
    Repeated(usize),
    Packed { first_bit: usize },
}

impl Runs {
    /// Runs of values that have `width` bits each.
    pub fn new(data: Bytes, width: u8) -> Result<Self> {
        if width > 32 {
            return Err(Damage("indices of more than 32 bits"));
        }
        Ok(Self {
            data,
            width: width.into(),
            next: 0,
            run: Run::Repeated(0),
            left: 0,
        })
    }

    /// Sets the bits of `words` from `start` on to the next `count` values, which have one bit each.
    /// Those bits must be clear, and `words` must have one word to spare.
    pub fn read_bits(&mut self, words: &mut [u64], start: usize, count: usize) -> Result<()> {
        let (mut at, end) = (start, start + count);
        while at < end {
            let (run, length) = self.take((end - at).min(LOAD_BITS))?;
            let bits = match run {
                Run::Repeated(bit) => (bit as u64).wrapping_neg(),
                Run::Packed { first_bit } => load(&self.data, first_bit),
            };
            let bits = u128::from(bits & low_bits(length)) << (at % 64);
            words[at / 64] |= bits as u64;
            words[at / 64 + 1] |= (bits >> 64) as u64;
            at += length;
        }
        Ok(())
    }

    /// Looks the next `count` values up in `dictionary`. May change [`STRIDE`] more of `output`.
    pub fn look_up<T: Copy>(
        &mut self,
        dictionary: &[T],
        output: &mut [T],
        count: usize,
    ) -> Result<()> {
        let entry = |index: usize| match dictionary.get(index) {
            Some(value) => Ok(*value),
            None => Err(Damage("an index beyond its dictionary")),
        };
        let (width, mask) = (self.width, low_bits(self.width));
        let mut at = 0;
        while at < count {
            let (run, length) = self.take(count - at)?;
            match run {
                Run::Repeated(index) if length <= STRIDE => {
                    output[at..][..STRIDE].fill(entry(index)?);
                }
                Run::Repeated(index) => output[at..][..length].fill(entry(index)?),
                Run::Packed { mut first_bit } => {
                    let data = &*self.data;
                    let mut rest = &mut output[at..][..length];
                    // One load has four narrow indices.
                    if 4 * width <= LOAD_BITS {
                        let fours;
                        (fours, rest) = rest.as_chunks_mut::<4>();
                        for four in fours {
                            let mut bits = load(data, first_bit);
                            for value in four {
                                *value = entry((bits & mask) as usize)?;
                                bits >>= width;
                            }
                            first_bit += 4 * width;
                        }
                    }
                    for value in rest {
                        *value = entry((load(data, first_bit) & mask) as usize)?;
                        first_bit += width;
                    }
                }
            }
            at += length;
        }
        Ok(())
    }

    /// The next values, which are of one run: at least one, and at most `most`.
    #[inline(always)]
    fn take(&mut self, most: usize) -> Result<(Run, usize)> {
        while self.left == 0 {
            self.start_run()?;
        }
        let (run, length) = (self.run, self.left.min(most));
        self.left -= length;
        if let Run::Packed { first_bit } = &mut self.run {
            *first_bit += length * self.width;
        }
        Ok((run, length))
    }

    #[inline(always)]
    fn start_run(&mut self) -> Result<()> {
        let header = self.varint()?;
        let count = header >> 1;
        if header & 1 == 1 {
            let (first_bit, bits) = (self.next * 8, (self.data.len() - self.next) * 8);
            self.run = Run::Packed { first_bit };
            self.left = count * 8;
            // Some writers leave out the padding of their last run.
            if self.left * self.width > bits {
                self.left = bits / self.width;
            }
            self.next += count * self.width;
        } else {
            let bytes = self.width.div_ceil(8);
            let value = load(&self.data, self.next * 8) & low_bits(bytes * 8);
            self.next += bytes;
            if self.next > self.data.len() || value >> self.width != 0 {
                return Err(Damage("a damaged run"));
            }
            (self.run, self.left) = (Run::Repeated(value as usize), count);
        }
        Ok(())
    }

    #[inline(always)]
    fn varint(&mut self) -> Result<usize> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.data.get(self.next);
            let byte = *byte.ok_or(Damage("fewer values than it claims"))?;
            self.next += 1;
            value |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Damage("a damaged run"))
    }
}

/// At least [`LOAD_BITS`] bits from `bit` on, with zeros after the end.
#[inline(always)]
fn load(data: &[u8], bit: usize) -> u64 {
    #[cold]
    fn load_end(rest: &[u8]) -> u64 {
        rest.iter().rfold(0, |word, &it| word << 8 | u64::from(it))
    }

    let word = match data.get(bit / 8..bit / 8 + 8).and_then(<[u8]>::first_chunk) {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => load_end(&data[bit / 8..]),
    };
    word >> (bit % 8)
}

fn low_bits(count: usize) -> u64 {
    (1 << count) - 1
}
