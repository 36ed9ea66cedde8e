//! A call of the translator: four bytes that choose options, and then a [`Bundle`].
//!
//! The first file is the input. One named `linked` is linked with it, and `facts` has lines of `NAME=VALUE`.

use shaderlift::{Chip, Form, Format, Isa, Options, SetUp, Stage, Target};

use crate::{Bundle, check_refusal, is_thorough, translate};

/// The format, the target, and whether it is readable.
const OUTPUTS: [(Format, Option<Target>, bool); 12] = [
    (Format::Spv, None, false),
    (Format::Spv, Some(Target::Webgpu), false),
    (Format::Wgsl, None, false),
    (Format::Wgsl, None, true),
    (Format::Glsl, None, true),
    (Format::Glasm, None, false),
    (Format::Spvasm, None, false),
    (Format::Glsl, None, false),
    (Format::Glsl, Some(Target::Webgl), false),
    (Format::Glsl, Some(Target::Webgl), true),
    (Format::Hlsl, None, false),
    (Format::Msl, None, false),
];

pub struct Request<'a> {
    pub options: Options,
    pub bundle: Bundle<'a>,
    /// Whether to make a job for a GPU too.
    pub binds: bool,
    /// Whether to make a scene for the preview too.
    pub previews: bool,
}

impl<'a> Request<'a> {
    /// The bytes before the bundle.
    pub const CHOICES: usize = 4;

    pub fn new(data: &'a [u8], isa: Isa) -> Option<Self> {
        let (&[output, stage, machine, extras], rest) = data.split_first_chunk()?;
        let pick = |byte: u8, shift: u8, bits: u8| usize::from(byte >> shift & ((1 << bits) - 1));
        let has = |bit: u8| pick(extras, bit, 1) == 1;
        let (bundle, mut options) = (Bundle::new(rest), Options::default());
        (options.to, options.target, options.readable) = OUTPUTS[usize::from(output) % OUTPUTS.len()];
        options.isa = Some(isa);
        options.stage = pick(stage, 0, 4).checked_sub(1).and_then(|index| Stage::ALL.get(index).copied());
        if isa == Isa::Rdna2 {
            options.wave = [None, Some(32), Some(64), None][pick(machine, 0, 2)];
            options.chip = pick(machine, 2, 2).checked_sub(1).map(|index| Chip::ALL[index]);
        }
        options.form = [None, Some(Form::Lane), Some(Form::Exact), None][pick(machine, 4, 2)];
        options.native_subgroups = has(0) && options.to == Format::Spv && options.target.is_none();
        options.loop_limit = has(1).then_some(1000);
        options.reflection = has(2);
        options.source_map = has(3);
        options.debug_lines = has(4) && options.to == Format::Spv;
        options.comments = has(4) && options.to != Format::Spv;
        let facts = bundle.find("facts").map(|index| String::from_utf8_lossy(bundle.bytes(index)));
        let facts = facts.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once('='));
        options.facts = facts.map(|(name, value)| (name.into(), value.into())).collect();
        Some(Self { options, bundle, binds: has(5), previews: has(6) })
    }
}

pub fn translate_machine_code(data: &[u8], isa: Isa) {
    let Some(Request { mut options, bundle, binds, previews }) = Request::new(data, isa) else { return };
    let linked: Vec<_> = bundle.find("linked").map(|index| bundle.input(index)).into_iter().collect();
    let input = bundle.input(0).linked_with(&linked);
    let Some(translation) = translate(input, &options) else {
        return drop(shaderlift::disassemble(input, &options).inspect_err(check_refusal));
    };
    if binds && let Ok(run) = shaderlift::prepare(input, &options).inspect_err(check_refusal) {
        run.job.check().unwrap_or_else(|error| panic!("{error}"));
    }
    if previews {
        drop(shaderlift::scene(input, &options, &SetUp::default()).inspect_err(check_refusal));
    }
    if is_thorough() && translation.modules.iter().any(|module| module.code.text().is_some()) {
        (options.to, options.readable, options.comments) = (Format::Spv, false, false);
        options.target = Some(translation.target).filter(|&target| target == Target::Webgpu);
        translate(input, &options);
    }
}
