//! Decides what each stage needs to know beyond its code.

use std::ops::RangeInclusive;

use shaderlift_input::maxwell::{self as capture, State, Topology};
use shaderlift_input::{FactValue, Facts, Finding};
use shaderlift_ir::numerals::numbered;
use shaderlift_ir::{Code, Diagnostic, Interpolation, SampleType, Stage};
use shaderlift_stages::{Assembly, Domain, Spacing, Tessellator};

use crate::abi::fetch::Fetch;
use crate::abi::fragment::Targets;
use crate::attribute::{self, AttributeSet};
use crate::flow::Flow;
use crate::header::Header;
use crate::infer::{self, Accesses};
use crate::lift::Machine;

const HEADER: &str = "the header";
const CAPTURE: &str = "the capture";
const MAX_PATCH_VERTICES: u32 = 32;
const MAX_THREADS: u32 = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub inputs: AttributeSet,
    pub outputs: AttributeSet,
    /// The words for the whole patch that an address in a register may pick.
    pub patch: AttributeSet,
    /// Of a fragment shader's inputs, or of the outputs of a dump that is drawn alone.
    pub modes: Modes,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Compute {
        workgroup_size: [u32; 3],
    },
    /// `handed_on` is what a first part writes, and the second reads in place of its inputs.
    Vertex {
        fetches: Vec<(u8, Fetch)>,
        handed_on: AttributeSet,
    },
    Control {
        input_vertices: u32,
        output_vertices: u32,
    },
    /// A dump says how many vertices its patch has; a capture's control shader does.
    Evaluation {
        input_vertices: Option<u32>,
        tessellator: Tessellator,
    },
    Geometry(Geometry),
    Fragment(Targets),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    /// Unless the tessellator makes the primitives.
    pub assembly: Assembly,
    pub invocations: u32,
    pub max_vertices: u32,
    pub output_corners: u32,
    /// It emits nothing itself: its input primitive is drawn, with the outputs that it writes.
    pub is_passthrough: bool,
}

/// The attributes that are not interpolated with perspective.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Modes {
    pub flat: AttributeSet,
    pub linear: AttributeSet,
}

impl Modes {
    pub fn of(&self, address: u32) -> Interpolation {
        if address < attribute::POSITION || self.flat.contains(address) {
            Interpolation::Flat
        } else if self.linear.contains(address) {
            Interpolation::Linear
        } else {
            Interpolation::Perspective
        }
    }
}

/// What is known of one shader.
pub(crate) struct Evidence<'a> {
    pub flow: &'a Flow,
    pub machine: Machine,
    pub header: Option<Header>,
    pub state: Option<&'a State>,
    pub draw: Option<&'a capture::Draw>,
    /// Where a vertex shader's first part starts.
    pub first_part: Option<u32>,
    /// Whether the input has no other shader.
    pub is_alone: bool,
    pub facts: &'a mut Facts,
}

impl Evidence<'_> {
    pub fn decide(mut self) -> Result<Setup, Diagnostic> {
        let stage = self.machine.stage;
        let accesses = if stage == Stage::Compute {
            Accesses::default()
        } else {
            Accesses::of(self.flow.instructions())
        };
        let (mut inputs, mut outputs) = Default::default();
        if stage != Stage::Compute {
            inputs =
                self.facts.decide("inputs", accesses.inputs.finding(|| self.header.map(|h| h.inputs())))?;
        }
        if !matches!(stage, Stage::Compute | Stage::Fragment) {
            let declared = self.header.filter(|_| self.first_part.is_none()).map(|h| h.outputs());
            outputs = self.facts.decide("outputs", accesses.outputs.finding(|| declared))?;
        }
        let patch_words = self.header.filter(|_| stage == Stage::TessControl).map(|h| h.patch_words());
        let patch = AttributeSet::of(0..patch_words.map_or(infer::PATCH_END, |words| 4 * words.max(8)));
        let modes = self.modes(inputs)?;
        let kind = match stage {
            Stage::Compute => self.compute()?,
            Stage::Vertex => self.vertex(inputs)?,
            Stage::TessControl => self.control()?,
            Stage::TessEval => self.evaluation()?,
            Stage::Geometry => Kind::Geometry(self.geometry()?),
            Stage::Fragment => Kind::Fragment(self.targets()?),
            Stage::GeometryCopy | Stage::Mesh => {
                let message = format!("Maxwell has no {} stage", stage.name());
                return Err(Diagnostic::error(Code::UnsupportedStage, message).help("check the stage"));
            }
        };
        Ok(Setup { inputs, outputs, patch, modes, kind })
    }

    fn count(
        &mut self,
        name: &str,
        found: Finding<u32>,
        range: RangeInclusive<u32>,
    ) -> Result<u32, Diagnostic> {
        let count = self.facts.decide(name, found)?;
        if range.contains(&count) {
            return Ok(count);
        }
        Err(Facts::invalid(name, &count.show(), &format!("from {} to {}", range.start(), range.end())))
    }

    /// Decides a fact that is one of some names, and gives the name's place.
    fn choice(&mut self, name: &str, names: &[&str], given: Option<usize>) -> Result<usize, Diagnostic> {
        let found = match given {
            Some(index) => Finding::given(names[index].to_owned(), CAPTURE),
            None => Finding::assumed(names[0].to_owned(), "only the draw's state says"),
        };
        let chosen = self.facts.decide(name, found)?;
        let place = names.iter().position(|&known| known == chosen);
        place.ok_or_else(|| Facts::invalid(name, &chosen, &format!("one of {}", names.join(", "))))
    }

    fn header_says(&self, read: impl Fn(&Header) -> Option<u32>, usual: u32) -> Finding<u32> {
        let given = self.header.as_ref().and_then(read).map(|value| Finding::given(value, HEADER));
        given.unwrap_or_else(|| Finding::assumed(usual, "only the header says"))
    }

    fn modes(&mut self, inputs: AttributeSet) -> Result<Modes, Diagnostic> {
        let (names, found) = match (self.machine.stage, self.header) {
            (Stage::Fragment, Some(header)) => {
                let with =
                    |mode| inputs.iter().filter(|&word| header.interpolation(word) == Some(mode)).collect();
                let sets = [Interpolation::Flat, Interpolation::Linear].map(with);
                (["flat-inputs", "linear-inputs"], sets.map(|set| Finding::given(set, HEADER)))
            }
            (Stage::Fragment, None) => (["flat-inputs", "linear-inputs"], infer::modes(self.flow)),
            (Stage::Vertex | Stage::TessEval | Stage::Geometry, _)
                if self.state.is_none() && self.is_alone =>
            {
                let none = Finding::assumed(AttributeSet::default(), "only the fragment shader says");
                (["flat-outputs", "linear-outputs"], [none.clone(), none])
            }
            _ => return Ok(Modes::default()),
        };
        let [flat, linear] = found;
        Ok(Modes { flat: self.facts.decide(names[0], flat)?, linear: self.facts.decide(names[1], linear)? })
    }

    fn compute(&mut self) -> Result<Kind, Diagnostic> {
        const NAME: &str = "workgroup-size";
        let given = self.state.and_then(|state| state.workgroup_size);
        let found =
            given.map_or_else(|| infer::workgroup_size(self.flow), |size| Finding::given(size, CAPTURE));
        let workgroup_size = self.facts.decide(NAME, found)?;
        if !(1..=MAX_THREADS).contains(&workgroup_size.into_iter().fold(1, u32::saturating_mul)) {
            return Err(Facts::invalid(NAME, &workgroup_size.show(), &format!("1 to {MAX_THREADS} threads")));
        }
        Ok(Kind::Compute { workgroup_size })
    }

    fn vertex(&mut self, inputs: AttributeSet) -> Result<Kind, Diagnostic> {
        let first_part =
            self.flow.instructions().filter(|i| self.first_part.is_some_and(|start| i.offset >= start));
        let handed_on = self.first_part.map(|_| Accesses::of(first_part).outputs.direct).unwrap_or_default();
        let mut fetches = Vec::new();
        for (location, first) in (0..).zip(attribute::GENERIC.step_by(16)) {
            if !inputs.has_any_of_vector(first) {
                continue;
            }
            let found = match self.state {
                Some(state) => {
                    match state.vertex_attributes.iter().find(|bound| bound.location == location) {
                        Some(bound) => Finding::given(Fetch::of(bound)?, CAPTURE),
                        None => continue,
                    }
                }
                None => Finding::assumed(Fetch::usual(), "only the draw's state says"),
            };
            fetches.push((location, self.facts.decide(&numbered("attribute-", location), found)?));
        }
        Ok(Kind::Vertex { fetches, handed_on })
    }

    fn input_vertices(&mut self, given: Option<u32>, most: u32) -> Result<u32, Diagnostic> {
        let found = match given {
            Some(count) => Finding::given(count, CAPTURE),
            None => Finding::assumed(3, "only the draw's state says"),
        };
        self.count("input-vertices", found, 1..=most)
    }

    fn control(&mut self) -> Result<Kind, Diagnostic> {
        let input_vertices =
            self.input_vertices(self.draw.map(|draw| draw.patch_vertices), MAX_PATCH_VERTICES)?;
        let found = self.header_says(|header| Some(header.threads_per_primitive()), input_vertices);
        let output_vertices = self.count("output-vertices", found, 1..=MAX_PATCH_VERTICES)?;
        Ok(Kind::Control { input_vertices, output_vertices })
    }

    fn evaluation(&mut self) -> Result<Kind, Diagnostic> {
        let given = self.state.and_then(|state| state.tessellation);
        let domains = ["triangles", "quads", "isolines"];
        let domain = self.choice("domain", &domains, given.map(|given| given.domain as usize))?;
        let spacings = ["equal", "fractional-odd", "fractional-even"];
        let spacing = self.choice("spacing", &spacings, given.map(|given| given.spacing as usize))?;
        let kinds = ["triangles-cw", "triangles-ccw", "lines", "points"];
        let kind = self.choice("primitives", &kinds, given.map(|given| given.output as usize))?;
        let tessellator = Tessellator {
            domain: [Domain::Triangles, Domain::Quads, Domain::Isolines][domain],
            spacing: [Spacing::Equal, Spacing::Odd, Spacing::Even][spacing],
            makes_points: kind == capture::Primitives::Points as usize,
            is_counter_clockwise: kind == capture::Primitives::TrianglesCcw as usize,
        };
        let input_vertices = self.state.is_none().then(|| self.input_vertices(None, MAX_PATCH_VERTICES));
        Ok(Kind::Evaluation { input_vertices: input_vertices.transpose()?, tessellator })
    }

    fn geometry(&mut self) -> Result<Geometry, Diagnostic> {
        let assembly = match self.draw.map(|draw| draw.topology) {
            None => Assembly::List(self.input_vertices(None, 6)?),
            Some(Topology::Points) => Assembly::List(1),
            Some(Topology::Lines) => Assembly::List(2),
            Some(Topology::LineStrip) => Assembly::Strip(2),
            Some(Topology::TriangleStrip) => Assembly::Strip(3),
            Some(Topology::Triangles | Topology::Patches) => Assembly::List(3),
        };
        let emits = infer::emits(self.flow);
        let found = match self.header {
            Some(header) => Finding::given(header.is_passthrough(), HEADER),
            None => Finding::inferred(emits == 0, format!("the code has {emits} OUT.EMIT")),
        };
        if self.facts.decide("passthrough", found)? {
            return Ok(Geometry {
                assembly,
                invocations: 1,
                max_vertices: 3,
                output_corners: 3,
                is_passthrough: true,
            });
        }
        let has_loop = self.flow.blocks.iter().any(|block| block.has_backward_edge);
        let invocations = self.header_says(|header| Some(header.threads_per_primitive().max(1)), 1);
        let usual = if has_loop { emits.max(32) } else { emits };
        let max_vertices = self.header_says(|header| Some(header.max_vertices()), usual.min(MAX_THREADS));
        let output_corners = self.header_says(Header::output_corners, 3);
        Ok(Geometry {
            assembly,
            invocations: self.count("invocations", invocations, 1..=32)?,
            max_vertices: self.count("max-vertices", max_vertices, 0..=MAX_THREADS)?,
            output_corners: self.count("output-vertices", output_corners, 1..=3)?,
            is_passthrough: false,
        })
    }

    fn targets(&mut self) -> Result<Targets, Diagnostic> {
        let (colors, sample_mask, depth) = match self.header {
            Some(header) => (
                Finding::given(header.color_mask(), HEADER),
                Finding::given(header.writes_sample_mask(), HEADER),
                Finding::given(header.writes_depth(), HEADER),
            ),
            None => infer::targets(self.flow, self.machine),
        };
        let Finding { value: mask, basis, reason } = colors;
        let value = Vec::from_iter(
            (0..(32 - mask.leading_zeros()).div_ceil(4)).map(|target| mask >> (4 * target) & 15),
        );
        let masks = self.facts.decide("color-masks", Finding { value, basis, reason })?;
        if masks.len() > 8 || masks.iter().any(|&mask| mask > 15) {
            return Err(Facts::invalid("color-masks", &masks.show(), "up to 8 numbers from 0 to 15"));
        }
        let mut colors = Vec::new();
        for (target, mask) in masks.into_iter().enumerate() {
            let types = ["float", "uint", "sint"];
            let chosen =
                self.choice(&numbered("color-type-", target as u64), &types, self.state.map(|_| 0))?;
            colors.push((mask, [SampleType::Float, SampleType::Uint, SampleType::Sint][chosen]));
        }
        Ok(Targets {
            colors,
            sample_mask: self.facts.decide("writes-sample-mask", sample_mask)?,
            depth: self.facts.decide("writes-depth", depth)?,
            early_tests: self
                .facts
                .decide("early-tests", Finding::assumed(false, "only the draw's state says"))?,
        })
    }
}
