//! What the last stage before the rasteriser hands on, and at which of the host's locations.

use shaderlift_input::maxwell::Draw;
use shaderlift_ir::{Interpolation, Output, Sampling, Value, Varying};
use shaderlift_stages::position_unless_absent;

use super::write_output;
use crate::attribute::{self, AttributeSet};
use crate::lift::Lifter;
use crate::setup::Modes;

/// The locations that every host has.
const COMMON_LOCATIONS: u8 = 15;

/// The attributes that reach a fragment shader.
///
/// A guest location keeps its number where it can. On a host all of a location is interpolated
/// alike, so one that is read in two ways takes a second, as does an attribute that is not generic.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    /// Each address, and where the host carries it.
    pub list: Vec<(u32, Varying)>,
    /// A bit for each host location that is taken, or kept for the guest's of that number.
    taken: u128,
    /// The guest's locations below this keep their numbers.
    kept: u8,
}

fn generic_location(address: u32) -> Option<u8> {
    attribute::GENERIC.contains(&address).then(|| ((address - attribute::GENERIC.start) / 16) as u8)
}

impl Links {
    /// With `has_both_ends`, high locations may move down to where every host has one.
    pub fn new(used: AttributeSet, has_both_ends: bool) -> Self {
        let kept = if has_both_ends { COMMON_LOCATIONS } else { u8::MAX };
        let locations = used.iter().filter_map(generic_location).filter(|&location| location < kept);
        Links { list: Vec::new(), taken: locations.fold(0, |taken, location| taken | 1 << location), kept }
    }

    /// For a dump: every output that a fragment shader could read as a varying.
    pub fn of_outputs(outputs: AttributeSet, modes: Modes) -> Self {
        let varyings = outputs
            - AttributeSet::of(0..attribute::GENERIC.start)
            - AttributeSet::of(attribute::CLIP_DISTANCES);
        let mut links = Self::new(varyings, false);
        for address in varyings.iter() {
            links.add(address, modes.of(address), Sampling::Center);
        }
        links
    }

    /// Gives the place of the link in the list.
    pub fn add(&mut self, address: u32, interpolation: Interpolation, sampling: Sampling) -> usize {
        let is_alike = |link: &(u32, Varying)| {
            link.0 / 16 == address / 16
                && (link.1.interpolation, link.1.sampling) == (interpolation, sampling)
        };
        if let Some(known) = self.list.iter().position(|link| link.0 == address && is_alike(link)) {
            return known;
        }
        let is_unused = |location: &u8| self.list.iter().all(|link| link.1.location != *location);
        let own = || generic_location(address).filter(|&location| location < self.kept).filter(is_unused);
        let shared = self.list.iter().find(|link| is_alike(link)).map(|link| link.1.location);
        let location = shared.or_else(own).unwrap_or(self.taken.trailing_ones().min(127) as u8);
        self.taken |= 1 << location;
        self.list.push((
            address,
            Varying { location, component: (address / 4 % 4) as u8, interpolation, sampling },
        ));
        self.list.len() - 1
    }
}

/// The host's outputs, each with the attribute that it comes from.
#[derive(Clone, Debug)]
pub(crate) struct Raster(Vec<(u32, Output)>);

impl Raster {
    /// Without a `draw`, whatever is written is taken to be enabled.
    pub fn new(written: AttributeSet, links: &Links, draw: Option<&Draw>, draws_points: bool) -> Self {
        let position = (0..4).map(|component| {
            (attribute::POSITION + 4 * u32::from(component), Output::Position { component })
        });
        let enabled = draw.map_or(u8::MAX, |draw| draw.clip_distance_mask);
        let distances = (0..8).filter(|index| enabled >> index & 1 != 0).map(|index| {
            (attribute::CLIP_DISTANCES.start + 4 * u32::from(index), Output::ClipDistance { index })
        });
        let point_size =
            (draws_points || draw.is_none()).then_some((attribute::POINT_SIZE, Output::PointSize));
        let optional =
            [(attribute::LAYER, Output::Layer), (attribute::VIEWPORT_INDEX, Output::ViewportIndex)]
                .into_iter()
                .chain(point_size)
                .chain(distances)
                .filter(|output| written.contains(output.0));
        let varyings = links.list.iter().map(|&(address, varying)| (address, Output::Varying(varying)));
        Raster(position.chain(optional).chain(varyings).collect())
    }

    /// Writes a vertex, which is clipped away unless it `exists`.
    pub fn write(&self, l: &mut Lifter, exists: Value, mut attribute: impl FnMut(&mut Lifter, u32) -> Value) {
        for &(address, output) in &self.0 {
            let mut value = attribute(l, address);
            if let Output::Position { component } = output {
                value = position_unless_absent(&mut l.b, exists, component, value);
            }
            write_output(l, output, value);
        }
    }
}
