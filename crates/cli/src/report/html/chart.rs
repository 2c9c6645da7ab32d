//! The geometry of the plots: axes, and stacked areas as SVG paths.

use std::fmt::Write as _;

use input::Size;
use serde_json::{Value, json};

/// A plot's area, inside a picture that is 1000 wide.
const LEFT: u64 = 72;
const WIDTH: u64 = 920;
pub const HEIGHT: u64 = 180;
pub const STRIP_HEIGHT: u64 = 22;
pub const THUMBNAIL_HEIGHT: u64 = 36;

pub fn frame() -> Value {
    json!({"left": LEFT, "width": WIDTH, "height": HEIGHT, "strip": STRIP_HEIGHT, "thumbnail": THUMBNAIL_HEIGHT})
}

/// `value` of `whole`, in a length of `length`.
pub fn scale(value: u64, whole: u64, length: u64) -> u64 {
    (u128::from(value) * u128::from(length) / u128::from(whole.max(1))) as u64
}

/// The time from a run's first event to its last, in nanoseconds, with a little room after that.
#[derive(Clone, Copy)]
pub struct TimeAxis {
    start: u64,
    length: u64,
}

/// `1.5 ms`, in the unit that suits `like`.
fn duration(nanoseconds: u64, like: u64) -> String {
    let units = [(1_000_000_000, "s"), (1_000_000, "ms")];
    let (size, unit) = units.into_iter().find(|&(size, _)| like >= size).unwrap_or((1000, "µs"));
    let number = format!("{:.2}", nanoseconds as f64 / size as f64);
    format!("{} {unit}", number.trim_end_matches('0').trim_end_matches('.'))
}

impl TimeAxis {
    pub fn spanning(times: impl Iterator<Item = u64> + Clone) -> Self {
        let start = times.clone().min().unwrap_or(0);
        let length = (times.max().unwrap_or(0) - start).max(1000);
        Self { start, length: length + length / 50 }
    }

    /// Beyond the axis, it is `columns` or more.
    pub fn column(self, time: u64, columns: usize) -> usize {
        scale(time.saturating_sub(self.start), self.length, columns as u64) as usize
    }

    pub fn x(self, time: u64) -> usize {
        LEFT as usize + self.column(time, WIDTH as usize)
    }

    pub fn label(self, time: u64) -> String {
        duration(time - self.start, time - self.start)
    }

    /// Steps of 1, 2 or 5 times a power of ten.
    pub fn ticks(self) -> Value {
        let steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let step = steps.into_iter().find(|step| self.length / step < 8).unwrap_or(self.length);
        let times = (0..).map(|index| index * step).take_while(|&time| time < self.length - self.length / 40);
        times.map(|time| json!({"x": self.x(self.start + time), "label": duration(time, self.length)})).collect()
    }
}

/// The top of an axis that holds `bytes`, and its ticks, which are a power of two apart.
pub fn byte_axis(bytes: u64) -> (u64, Value) {
    let step = bytes.div_ceil(5).next_power_of_two();
    let steps = bytes.div_ceil(step).max(1);
    let tick = |index| json!({"y": HEIGHT - scale(index, steps, HEIGHT), "label": Size(index * step).to_string()});
    (steps * step, (0..=steps).map(tick).collect())
}

/// The outline of columns of these heights, one unit wide each. It is empty if all are 0.
pub fn outline(heights: &[u64]) -> String {
    let mut path = String::new();
    let mut level = 0;
    for (x, &height) in heights.iter().chain(&[0]).enumerate() {
        if height != level {
            _ = if level == 0 { write!(path, "M{x} 0V{height}") } else { write!(path, "H{x}V{height}") };
            level = height;
        }
    }
    path
}

/// For each layer that shows, its position and the outline of it and all below, in the order in which they are painted.
/// Each of `columns` has an amount for each layer, and `height` turns a sum of those into a height.
pub fn stacked(columns: &[impl AsRef<[u64]>], height: impl Fn(u64) -> u64) -> Vec<(usize, String)> {
    let mut sums = vec![0; columns.len()];
    let mut below = String::new();
    let mut layers = Vec::new();
    for layer in 0..columns.first().map_or(0, |column| column.as_ref().len()) {
        sums.iter_mut().zip(columns).for_each(|(sum, column)| *sum += column.as_ref()[layer]);
        let path = outline(&Vec::from_iter(sums.iter().map(|&sum| height(sum))));
        if path != below {
            layers.push((layer, path.clone()));
        }
        below = path;
    }
    layers.reverse();
    layers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_lies_on_those_below_it() {
        let columns = [[0, 0, 0], [2, 0, 0], [2, 0, 3], [0, 0, 0], [0, 0, 1]];
        let expected = [(2, "M1 0V2H2V5H3V0M4 0V1H5V0".to_owned()), (0, "M1 0V2H3V0".to_owned())];
        assert_eq!(stacked(&columns, |sum| sum), expected);
    }
}
