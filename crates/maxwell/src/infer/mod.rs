//! Works out from the code what a dump without a header, or without a capture, does not say.

mod targets;

use shaderlift_input::Finding;
use shaderlift_ir::Stage;

use crate::attribute::{self, AttributeSet};
use crate::flow::Flow;
use crate::isa::{Instruction, Modifier, Opcode, Operand, Register};
use crate::lift::{Space, Unit, multiplies, space_of, system_register as system, words_of};
pub(crate) use targets::targets;

/// The end of a patch's words: the factors, and then 32 locations.
pub(crate) const PATCH_END: u32 = 0x220;
/// Without a header, how far an array of attributes is taken to reach: eight locations.
const ASSUMED_ARRAY_BYTES: u32 = 0x80;

/// The attributes that the code names.
#[derive(Default)]
pub(crate) struct Accesses {
    pub inputs: Named,
    pub outputs: Named,
}

#[derive(Default)]
pub(crate) struct Named {
    pub direct: AttributeSet,
    /// What addresses in registers are taken to reach.
    indexed: AttributeSet,
}

impl Named {
    /// `declared` is what the header lists.
    pub fn finding(&self, declared: impl FnOnce() -> Option<AttributeSet>) -> Finding<AttributeSet> {
        if self.indexed == AttributeSet::default() {
            return Finding::inferred(self.direct, "the code names them");
        }
        match declared() {
            Some(declared) => Finding::given(self.direct | declared, "the header"),
            None => {
                Finding::assumed(self.direct | self.indexed, "the code indexes an array of unknown length")
            }
        }
    }
}

impl Accesses {
    pub fn of<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> Self {
        let mut accesses = Self::default();
        for i in instructions
            .filter(|i| matches!(i.opcode, Opcode::ALD | Opcode::AST | Opcode::IPA | Opcode::AL2P))
        {
            let named = match space_of(i) {
                Space::Input => &mut accesses.inputs,
                Space::Output if i.opcode != Opcode::ALD => &mut accesses.outputs,
                _ => continue,
            };
            let first = (i.address.offset as u32).min(attribute::END) & !3;
            if i.address.base == Register::ZERO {
                (0..u32::from(words_of(i))).for_each(|word| named.direct.insert(first + 4 * word));
            } else {
                let first = (first & !15).max(attribute::GENERIC.start);
                let end = if first < attribute::GENERIC.end { attribute::GENERIC.end } else { first + 32 };
                named.indexed = named.indexed | AttributeSet::of(first..end.min(first + ASSUMED_ARRAY_BYTES));
            }
        }
        accesses
    }
}

fn reads_register(i: &Instruction, numbers: std::ops::RangeInclusive<u32>) -> bool {
    matches!(i.opcode, Opcode::S2R | Opcode::CS2R) && numbers.contains(&i.immediate)
}

pub(crate) fn stage(flow: &Flow) -> Finding<Stage> {
    use Opcode::*;
    type Sign = (Stage, &'static str, fn(&Instruction) -> bool);
    let signs: [Sign; 8] = [
        (Stage::Fragment, "interpolates or kills", |i| matches!(i.opcode, IPA | KIL | PIXLD)),
        (Stage::Geometry, "emits vertices", |i| i.opcode == OUT),
        (Stage::TessControl, "writes a patch's attributes", |i| i.opcode == AST && i.has(Modifier::P)),
        (Stage::TessEval, "reads a patch's attributes or its domain", |i| {
            let reads_domain = attribute::DOMAIN_POINT.contains(&(i.address.offset as u32));
            i.opcode == ALD && (i.has(Modifier::P) || reads_domain)
        }),
        (Stage::Geometry, "reads a primitive's vertices", |i| i.opcode == ISBERD),
        (Stage::Vertex, "moves attributes", |i| matches!(i.opcode, ALD | AST)),
        (Stage::Compute, "works in groups", |i| {
            matches!(i.opcode, BAR | LDS | STS | ATOMS)
                || reads_register(i, system::THREAD..=system::THREAD_COUNT)
        }),
        (Stage::Compute, "writes memory and has no input", |i| {
            matches!(i.opcode, ST | STG | ATOM | RED | SUST | SUATOM | SURED)
        }),
    ];
    let shown = signs.into_iter().find_map(|(stage, reason, sign)| {
        let offset = flow.instructions().find(|i| sign(i))?.offset;
        Some(Finding::inferred(stage, format!("the code {reason}, at {offset:#x}")))
    });
    shown.unwrap_or_else(|| Finding::assumed(Stage::Fragment, "the code can give a result only in registers"))
}

pub(crate) fn workgroup_size(flow: &Flow) -> Finding<[u32; 3]> {
    let reads = |number| flow.instructions().any(|i| reads_register(i, number..=number));
    if reads(system::THREAD_Z) {
        Finding::assumed([4, 4, 4], "the code reads three thread coordinates")
    } else if reads(system::THREAD_Y) {
        Finding::assumed([8, 8, 1], "the code reads two thread coordinates")
    } else {
        Finding::assumed([64, 1, 1], "the code reads no thread coordinate alone but x")
    }
}

/// How many instructions emit a vertex.
pub(crate) fn emits(flow: &Flow) -> u32 {
    flow.instructions().filter(|i| i.opcode == Opcode::OUT && i.mode != Modifier::CUT).count() as u32
}

/// What a register holds, as far as interpolation goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Other,
    /// An attribute that has not been multiplied. That at `a[0x7c]` is 1 / w.
    Passed(u32),
    W,
}

/// The flat inputs and the linear ones. An input has perspective if the code multiplies it by w.
pub(crate) fn modes(flow: &Flow) -> [Finding<AttributeSet>; 2] {
    let [mut flat, mut passed, mut multiplied] = [AttributeSet::default(); 3];
    let mut registers = [Holds::Other; 256];
    for i in flow.instructions() {
        let [a, b] = [i.a, i.b].map(|source| registers[usize::from(source.register().0)]);
        let address = i.address.offset as u32;
        let result = match (i.opcode, a, b) {
            (Opcode::IPA, ..) if i.mode == Modifier::CONSTANT => {
                flat = flat | Accesses::of([i].into_iter()).inputs.finding(|| None).value;
                Holds::Other
            }
            (Opcode::IPA, ..) if !multiplies(i) => {
                passed.insert(address);
                Holds::Passed(address)
            }
            (Opcode::MUFU, Holds::Passed(0x7c), _) if i.mode == Modifier::RCP => Holds::W,
            (Opcode::MOV, _, source) => source,
            (Opcode::FMUL | Opcode::FFMA, Holds::Passed(address), Holds::W)
            | (Opcode::FMUL | Opcode::FFMA, Holds::W, Holds::Passed(address)) => {
                multiplied.insert(address);
                Holds::Other
            }
            _ => Holds::Other,
        };
        if i.dst != Register::ZERO {
            registers[usize::from(i.dst.0)] = result;
        }
    }
    let varyings = AttributeSet::of(attribute::GENERIC.start..attribute::FRONT_FACING);
    [
        Finding::inferred(flat & varyings, "IPA.CONSTANT reads them"),
        Finding::inferred((passed - multiplied) & varyings, "the code does not multiply them by w"),
    ]
}

pub(crate) fn uses_textures(flow: &Flow) -> bool {
    flow.instructions().any(|i| Unit::of(i.opcode) == Unit::Texture)
}

/// The evidence, if any, that the code is for a driver that keeps its handles in `c[0]`.
pub(crate) fn other_driver(flow: &Flow, stage: Stage) -> Option<&'static str> {
    /// The handles of each stage in deko3d: 32 of textures, and 8 of images.
    const DEKO3D_HANDLES: u32 = 40;
    /// NVN gives each of those two words, from word 8 on.
    const NVN_END: u32 = 8 + 2 * DEKO3D_HANDLES;
    let first = flow.instructions().next()?;
    let stack_pointer = Operand::Constant { slot: 0, offset: 0x20 };
    if first.opcode == Opcode::MOV && first.dst == Register(1) && first.b.operand == stack_pointer {
        return Some("the code starts by loading CUDA's stack pointer");
    }
    let table = match stage {
        Stage::Vertex => 0x10,
        Stage::TessControl => 0x1b0,
        Stage::TessEval => 0x350,
        Stage::Geometry => 0x4f0,
        Stage::Fragment => 0x690,
        _ => 0xa0,
    } / 4;
    let accesses =
        flow.instructions().filter(|i| Unit::of(i.opcode) == Unit::Texture && !i.has(Modifier::BINDLESS));
    let indices: Vec<u32> = accesses
        .filter_map(|i| match i.c.operand {
            Operand::Immediate(index) => Some(index),
            _ => (i.immediate != 0).then_some(i.immediate),
        })
        .collect();
    let fits_deko3d = indices.iter().all(|index| (table..table + DEKO3D_HANDLES).contains(index));
    let fits_nvn = indices.iter().all(|index| index % 2 == 0 && (8..NVN_END).contains(index));
    // deko3d's first storage buffers follow its handles, where NVN has nothing for a compute shader.
    let buffers = 4 * (table + DEKO3D_HANDLES) as i32;
    let is_buffer = |operand| matches!(operand, Operand::Constant { slot: 0, offset } if (buffers..buffers + 0x80).contains(&offset));
    let has_buffers = stage == Stage::Compute
        && flow.instructions().any(|i| is_buffer(i.b.operand) || is_buffer(i.c.operand));
    (fits_deko3d && !indices.is_empty() && (has_buffers || !fits_nvn))
        .then_some("the code finds its resources where deko3d has them, and NVN does not")
}
