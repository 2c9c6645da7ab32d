//! One channel of an image, and what changes its geometry.

/// Along x, and along y.
pub type Size = [usize; 2];

/// Where a new sample is taken from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    /// Between the two nearest, with the centres of the samples aligned, as in OpenCV.
    Bilinear,
    /// The same with their first corners aligned, as in TensorFlow 1.
    BilinearFromCorner,
    Nearest,
}

/// What lies beyond the edge of `abc`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Constant,
    /// `aa|abc|cc`
    Replicate,
    /// `ba|abc|cb`
    Reflect,
    /// `cb|abc|ba`
    Reflect101,
}

const WEIGHT_BITS: u32 = 11;
const WHOLE: u32 = 1 << WEIGHT_BITS;

/// Two neighbours, and the weight of the second.
type Tap = (usize, usize, u32);

impl Filter {
    /// The taps of `count` new samples, which lie `step` old ones apart.
    fn taps(self, count: usize, step: f64, available: usize) -> Vec<Tap> {
        let tap = |index: usize| {
            let place = match self {
                Self::Bilinear => ((index as f64 + 0.5) * step - 0.5).max(0.0),
                Self::BilinearFromCorner => index as f64 * step,
                Self::Nearest => (index as f64 * step).floor(),
            };
            let [first, second] = [0, 1].map(|next| (place as usize + next).min(available - 1));
            (first, second, (place.fract() * f64::from(WHOLE)).round() as u32)
        };
        (0..count).map(tap).collect()
    }
}

impl Edge {
    /// Which of `count` samples stands for the one at `place`.
    fn source(self, place: isize, count: usize) -> Option<usize> {
        let last = count as isize - 1;
        let mirrored = |period: isize, sum: isize| place.rem_euclid(period).min(sum - place.rem_euclid(period));
        Some(match self {
            _ if (0..=last).contains(&place) => place,
            Self::Constant => return None,
            Self::Replicate => place.clamp(0, last),
            Self::Reflect => mirrored(2 * last + 2, 2 * last + 1),
            Self::Reflect101 => mirrored((2 * last).max(1), 2 * last),
        } as usize)
    }
}

/// It is never empty.
pub struct Plane {
    pub size: Size,
    /// Row after row, with no gaps.
    pub samples: Vec<u8>,
}

impl Plane {
    pub fn filled(size: Size, value: u8) -> Self {
        Self { size, samples: vec![value; size[0] * size[1]] }
    }

    fn from_fn(size: Size, sample: impl Fn(usize, usize) -> u8) -> Self {
        let mut samples = Vec::with_capacity(size[0] * size[1]);
        for y in 0..size[1] {
            samples.extend((0..size[0]).map(|x| sample(x, y)));
        }
        Self { size, samples }
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.samples[y * self.size[0]..][..self.size[0]]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.samples[y * self.size[0]..][..self.size[0]]
    }

    /// The new samples lie `step` old ones apart. Past the edge, the last is repeated.
    pub fn resampled(self, size: Size, step: [f64; 2], filter: Filter) -> Self {
        if size == self.size && step == [1.0; 2] {
            return self;
        }
        let [columns, rows] = [0, 1].map(|axis| filter.taps(size[axis], step[axis], self.size[axis]));
        let mix = |first: u32, second: u32, weight: u32| first * (WHOLE - weight) + second * weight;
        let mut samples = Vec::with_capacity(size[0] * size[1]);
        for (upper, lower, down) in rows {
            let rows = [self.row(upper), self.row(lower)];
            samples.extend(columns.iter().map(|&(left, right, across)| {
                let [upper, lower] = rows.map(|row| mix(row[left].into(), row[right].into(), across));
                ((mix(upper, lower, down) + WHOLE * WHOLE / 2) >> (2 * WEIGHT_BITS)) as u8
            }));
        }
        Self { size, samples }
    }

    /// A larger plane with this one at `origin`.
    pub fn extended(&self, size: Size, origin: Size, edge: Edge, constant: u8) -> Self {
        let sources = |axis: usize| -> Vec<_> {
            (0..size[axis]).map(|at| edge.source(at as isize - origin[axis] as isize, self.size[axis])).collect()
        };
        let [columns, rows] = [sources(0), sources(1)];
        Self::from_fn(size, |x, y| columns[x].zip(rows[y]).map_or(constant, |(x, y)| self.row(y)[x]))
    }

    /// Mirrors each axis if asked, and then may exchange the two.
    pub fn turned(&self, mirrors: [bool; 2], transposes: bool) -> Self {
        let [width, height] = self.size;
        let sample = |x: usize, y: usize| {
            self.row(if mirrors[1] { height - 1 - y } else { y })[if mirrors[0] { width - 1 - x } else { x }]
        };
        if transposes { Self::from_fn([height, width], |x, y| sample(y, x)) } else { Self::from_fn(self.size, sample) }
    }
}
