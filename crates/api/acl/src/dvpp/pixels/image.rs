//! An image as separate planes, which every operation works on, whatever the layout that it is stored in.

use super::colour::Matrix;
use super::plane::{Edge, Filter, Plane, Size};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    Yuv,
    Rgb,
}

/// What an image's planes hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Colours {
    pub model: Model,
    /// How many pixels share a sample of the second and third planes.
    pub subsampling: Size,
}

impl Colours {
    pub const RGB: Self = Self { model: Model::Rgb, subsampling: [1, 1] };
    pub const YUV_420: Self = Self::yuv([2, 2]);

    pub const fn yuv(subsampling: Size) -> Self {
        Self { model: Model::Yuv, subsampling }
    }

    /// How many pixels share a sample of that plane.
    pub fn share(self, plane: usize) -> Size {
        if plane == 0 { [1, 1] } else { self.subsampling }
    }

    pub fn plane_size(self, plane: usize, size: Size) -> Size {
        [0, 1].map(|axis| size[axis].div_ceil(self.share(plane)[axis]))
    }
}

#[derive(Clone, Copy)]
pub struct Border {
    /// Left and top.
    pub before: Size,
    /// Right and bottom.
    pub after: Size,
    pub edge: Edge,
    /// One for each plane.
    pub constants: [u8; 4],
}

pub struct Image {
    pub colours: Colours,
    /// Y, U and V, or R, G and B. A fourth is alpha.
    pub(super) planes: Vec<Plane>,
}

impl Image {
    /// Mid-grey, and with no colour.
    pub(super) fn blank(size: Size, colours: Colours, planes: usize) -> Self {
        Self { colours, planes: (0..planes).map(|plane| Plane::filled(colours.plane_size(plane, size), 128)).collect() }
    }

    pub fn size(&self) -> Size {
        self.planes[0].size
    }

    /// The same picture with another size, or other colours.
    pub fn fitted(self, size: Size, colours: Colours, filter: Filter, matrix: Matrix) -> Self {
        if self.colours.model == colours.model {
            return self.scaled(size, colours.subsampling, filter);
        }
        let mut image = self.scaled(size, [1, 1], filter);
        image.planes.truncate(3);
        let [first, second, third] = &mut image.planes[..] else { unreachable!("an image has three planes") };
        for ((a, b), c) in first.samples.iter_mut().zip(&mut second.samples).zip(&mut third.samples) {
            let pixel = [*a, *b, *c];
            [*a, *b, *c] = if colours.model == Model::Rgb { matrix.to_rgb(pixel) } else { matrix.to_yuv(pixel) };
        }
        image.colours.model = colours.model;
        image.scaled(size, colours.subsampling, filter)
    }

    pub fn scaled(self, size: Size, subsampling: Size, filter: Filter) -> Self {
        let (old_size, old, colours) = (self.size(), self.colours, Colours { subsampling, ..self.colours });
        let scale = |(index, plane): (usize, Plane)| {
            let ratio = |axis: usize| {
                (old_size[axis] * colours.share(index)[axis]) as f64 / (size[axis] * old.share(index)[axis]) as f64
            };
            let step = [ratio(0), ratio(1)];
            // Where only the subsampling changes, chroma is repeated or averaged.
            let keeping_size = if step[0].max(step[1]) > 1.0 { Filter::Bilinear } else { Filter::Nearest };
            plane.resampled(colours.plane_size(index, size), step, if size == old_size { keeping_size } else { filter })
        };
        Self { colours, planes: self.planes.into_iter().enumerate().map(scale).collect() }
    }

    /// It must not be subsampled.
    pub fn bordered(&self, border: Border) -> Self {
        let size = [0, 1].map(|axis| border.before[axis] + self.size()[axis] + border.after[axis]);
        let extend = |(plane, constant): (&Plane, u8)| plane.extended(size, border.before, border.edge, constant);
        Self { colours: self.colours, planes: self.planes.iter().zip(border.constants).map(extend).collect() }
    }

    pub(super) fn turned(mut self, mirrors: [bool; 2], transposes: bool) -> Self {
        if transposes {
            self.colours.subsampling.reverse();
        }
        if transposes || mirrors != [false; 2] {
            self.planes.iter_mut().for_each(|plane| *plane = plane.turned(mirrors, transposes));
        }
        self
    }
}
