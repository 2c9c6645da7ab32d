//! The one operation behind every call of VPC: crop, resize, add a border, convert, and paste.

use acldvppBorderType as Kind;
use sim::memory::Access;

use super::limits::{Limits, Range, VPC_INPUT, card_rule, check_format, check_size, on_device, wrong_format};
use super::objects::{BorderConfig, Described, Description, Edges, widened};
use super::picture::{Area, layout_of};
use super::pixels::{Border, Edge, Filter};
use super::task::{Step, Task};
use crate::prelude::*;

/// The device mirrors no more pixels than this.
const MAX_REFLECTED: usize = 2;

#[derive(Clone, Copy)]
pub struct Transform {
    pub crop: Option<Edges>,
    pub paste: Option<Edges>,
    pub border: Option<BorderConfig>,
    pub filter: Filter,
    /// Without it, what lies inside the border must have the size of the input.
    pub scales: bool,
}

impl Transform {
    /// From all of the input to all of the output.
    pub const WHOLE: Self = Self { crop: None, paste: None, border: None, filter: Filter::Bilinear, scales: true };

    /// Each picture comes with the name that messages give it.
    pub fn add_to(self, task: &mut Task, input: (&str, &Described), output: (&str, &Described)) -> Reply {
        let (from, to, limits) = (task.take(input.1), task.take(output.1), task.limits);
        let is_440 = layout_of(input.0, from.format)?.colours.subsampling == [1, 2];
        ensure!(limits.is_second_generation || !is_440, wrong_format, "{} cannot read 4:4:0", limits.title);
        check_format(&format!("the format of {}", output.0), to.format, limits.vpc_outputs)?;
        let step = self.plan(task, (input.0, from), (output.0, to));
        task.add(step, Some(output.1))
    }

    fn plan(self, task: &Task, input: (&str, Description), output: (&str, Description)) -> Reply<Step> {
        let (limits, matrix, filter) = (task.limits, task.channel.matrix(), self.filter);
        let (mut from, mut to) = (picture(limits, input, VPC_INPUT)?, picture(limits, output, limits.vpc_output)?);
        if let Some(crop) = self.crop {
            from = part(from, "the crop area", crop, limits.needs_even_crops)?;
        }
        if let Some(paste @ Edges { left, .. }) = self.paste {
            to = part(to, "the paste area", paste, to.layout.colours.subsampling == [2, 2])?;
            card_rule(usize::from(left) % limits.alignment == 0, || {
                format!("the paste area's left edge is {left}, not a multiple of {}", limits.alignment)
            })?;
        }
        let border = self.border.map(|config| border(config, from, to)).transpose()?;
        let inner = border.map_or(to.size, |it| [0, 1].map(|axis| to.size[axis] - it.before[axis] - it.after[axis]));
        card_rule(self.scales || inner == from.size, || {
            format!("the border leaves {}x{} of the output, which is not the input's size", inner[0], inner[1])
        })?;
        let uses = from.rows(Access::Read).chain(to.rows(Access::Write)).collect();
        let run = Box::new(move |memory: &_| {
            let mut image = from.read(memory)?;
            if let Some(border) = border {
                image = image.scaled(inner, [1, 1], filter).bordered(border);
            }
            to.write(memory, &image.fitted(to.size, to.layout.colours, filter, matrix))
        });
        Ok(Step { uses, run })
    }
}

fn picture(limits: &Limits, (name, description): (&str, Description), range: Range) -> Reply<Area> {
    let area = Area::described(limits, name, description, range)?;
    let (Limits { title, alignment, least_stride, .. }, [stride, rows]) = (limits, widened(description.strides));
    card_rule(stride % alignment == 0 && stride >= *least_stride, || {
        format!(
            "the width stride of {name} is {stride}, and {title} needs a multiple of {alignment} from {least_stride}"
        )
    })?;
    card_rule(rows % area.layout.colours.subsampling[1] == 0, || {
        format!("the height stride of {name} is {rows}, and its format needs an even one")
    })?;
    Ok(area)
}

fn part(picture: Area, name: &str, edges: Edges, must_be_even: bool) -> Reply<Area> {
    let (area, Edges { left, right, top, bottom }) = (picture.within(name, edges)?, edges);
    card_rule(!must_be_even || [left, top, right, bottom].map(|edge| edge % 2) == [0, 0, 1, 1], || {
        format!(
            "{name} is from ({left}, {top}) to ({right}, {bottom}); it must start at even and end at odd coordinates"
        )
    })?;
    check_size(name, area.size, VPC_INPUT).or_else(|reason| card_rule(false, || reason))?;
    Ok(area)
}

fn border(config: BorderConfig, from: Area, to: Area) -> Reply<Border> {
    let Edges { left, right, top, bottom } = config.widths;
    let (before, after) = ([left, top].map(usize::from), [right, bottom].map(usize::from));
    let [width, height] = to.size;
    let leaves_room = (0..2).all(|axis| before[axis] + after[axis] < to.size[axis]);
    ensure!(leaves_room, on_device, "the border fills the whole output of {width}x{height}");
    let edge = match config.kind {
        Kind::BORDER_CONSTANT => Edge::Constant,
        Kind::BORDER_REPLICATE => Edge::Replicate,
        Kind::BORDER_REFLECT => Edge::Reflect,
        Kind::BORDER_REFLECT_101 => Edge::Reflect101,
        other => return Err(on_device(format!("the border's type is {}, not 0 to 3", other.0))),
    };
    let is_narrow = before.iter().chain(&after).all(|&width| width <= MAX_REFLECTED);
    card_rule(is_narrow || matches!(edge, Edge::Constant | Edge::Replicate), || {
        format!("a reflected border is at most {MAX_REFLECTED} pixels wide")
    })?;
    let mut constants = config.values.map(|value| value.round() as u8);
    if from.layout.is_grey() {
        constants[1..].fill(128);
    }
    Ok(Border { before, after, edge, constants })
}
