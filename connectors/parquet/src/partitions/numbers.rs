//! Numbers as Java parses them, which is how Spark reads folder names.

use crate::pattern::pattern;

/// What `BigDecimal` makes of a text: `digits` / 10^`scale`.
pub struct Decimal {
    is_negative: bool,
    /// Without leading zeros, but never empty.
    digits: String,
    pub scale: i32,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let parts = pattern!(r"^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$").captures(text)?;
        let part = |index| parts.get(index).map(|it| it.as_str());
        let fraction = part(3).unwrap_or("");
        let all = [part(2)?, fraction].concat();
        let first = all.find(|it| it != '0').or(all.len().checked_sub(1))?;
        let exponent: i32 = part(4).unwrap_or("0").parse().ok()?;
        Some(Self {
            is_negative: part(1)? == "-",
            digits: all[first..].to_owned(),
            scale: (fraction.len() as i32).checked_sub(exponent)?,
        })
    }

    /// The number of digits, once an exponent is written out as zeros.
    pub fn precision(&self) -> usize {
        self.digits.len() + self.zeros() as usize
    }

    /// Those digits, if they fit.
    pub fn unscaled(&self) -> Option<i128> {
        let digits: i128 = self.digits.parse().ok()?;
        let magnitude = digits.checked_mul(10_i128.checked_pow(self.zeros())?)?;
        Some(if self.is_negative {
            -magnitude
        } else {
            magnitude
        })
    }

    fn zeros(&self) -> u32 {
        self.scale.min(0).unsigned_abs()
    }
}

/// `Double.parseDouble`, which allows spaces around the number, and `f` or `d` after it.
pub fn double(text: &str) -> Option<f64> {
    let form = pattern!(
        r"^(?:([+-]?(?:NaN|Infinity))|([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?)$"
    );
    let parts = form.captures(text.trim_matches(|it| it <= ' '))?;
    parts.get(1).or(parts.get(2))?.as_str().parse().ok()
}

/// Whether Java may see a number where this module sees none: in the digits of another script, or
/// in a hexadecimal float.
pub fn is_exotic(text: &str) -> bool {
    let fits_a_number = |it: char| it.is_numeric() || "+-.eE".contains(it);
    (!text.is_ascii() && text.chars().all(fits_a_number))
        || pattern!(r"(?i)^[\x00- ]*[+-]?0x[\da-f.]+p[+-]?\d").is_match(text)
}
