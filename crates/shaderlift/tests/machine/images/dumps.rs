//! Every image opcode in a bare dump, where no descriptor is known.

use shaderlift::{Format, Input, Options, Stage, Translation};
use shaderlift_amd::isa::{Chip, Flags, Opcode};

use crate::harness::{Assembler, validate};

/// Reads v[16:19] into an export, so that nothing is dead.
const EXPORT: &str = "s_waitcnt 0\nexp mrt0 v16, v17, v18, v19 done vm\ns_endpgm";

fn assemble(source: &str) -> Vec<u8> {
    Assembler::PS5.assemble(source)
}

fn options(to: Format) -> Options {
    let mut options = Options::default();
    (options.to, options.stage, options.wave) = (to, Some(Stage::Fragment), Some(64));
    options
}

fn translate(code: &[u8], options: &Options) -> Translation {
    shaderlift::translate(Input::new(code), options).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn every_opcode_translates_in_every_dimension() {
    let interpolate = |register: u32| {
        let attribute = format!("attr{}.{}", register / 4, ["x", "y", "z", "w"][register as usize % 4]);
        format!(
            "v_interp_p1_f32 v{register}, v0, {attribute}\nv_interp_p2_f32 v{register}, v1, {attribute}\n"
        )
    };
    let start = assemble(&format!("s_mov_b32 m0, s12\n{}", (4..20).map(interpolate).collect::<String>()));
    let keep = assemble("s_waitcnt 0\nv_xor_b32 v20, v16, v20\n");
    let (clear, end) = (assemble("v_mov_b32 v20, 0"), assemble(&format!("v_mov_b32 v19, v20\n{EXPORT}")));
    let is_image = |opcode: &&Opcode| opcode.name().starts_with("image_") && !opcode.name().contains("bvh");
    for dim in 0..8 {
        for writes in [false, true] {
            let mut code = [&start[..], &clear].concat();
            for opcode in Opcode::ALL.iter().filter(is_image) {
                let info = opcode.info();
                let is_skipped = info.has(Flags::STORE | Flags::ATOMIC) && !writes
                    || info.has(Flags::SAMPLER) && (writes || dim >= 6)
                    || opcode.name().contains("pck") && !writes;
                if !is_skipped {
                    let number = u32::from(info.number(Chip::Gfx1013).unwrap());
                    let dmask = if opcode.name().ends_with("cmpswap") { 3 } else { 1 };
                    let first = 0xf000_2000 | (number & 0x7f) << 18 | number >> 7 | dmask << 8 | dim << 3;
                    let sampler = if info.has(Flags::SAMPLER) { 2 << 21 } else { 0 };
                    code.extend([first, sampler | 16 << 8 | 4].map(u32::to_le_bytes).as_flattened());
                    code.extend(&keep);
                }
            }
            code.extend(&end);
            translate(&code, &options(Format::Wgsl));
            let translation = translate(&code, &options(Format::Spv));
            validate(&translation.modules[0].code.to_bytes()).unwrap();
        }
    }
}

#[test]
fn an_assumed_format_is_a_fact_that_can_be_overruled() {
    let code = assemble(&format!(
        "v_mov_b32 v4, s8\nimage_load v[16:19], [v4, v4], s[0:7] dmask:15 dim:2D unorm\n{EXPORT}"
    ));
    let mut options = options(Format::Wgsl);
    let text = |translation: &Translation| String::from_utf8(translation.modules[0].code.to_bytes()).unwrap();
    let assumed = translate(&code, &options);
    assert!(text(&assumed).contains("texture_2d<f32>"));
    assert!(assumed.diagnostics.iter().any(|diagnostic| diagnostic.message.contains("image0-format")));
    options.facts.insert("image0-format".into(), "rgba16sint".into());
    assert!(text(&translate(&code, &options)).contains("texture_2d<i32>"));
    options.facts.insert("image0-format".into(), "plaid".into());
    assert!(shaderlift::translate(Input::new(&code), &options).is_err());
}

#[test]
fn a_preview_binds_a_pattern() {
    let sample = "v_interp_p1_f32 v4, v0, attr0.x\nv_interp_p2_f32 v4, v1, attr0.x\n\
        image_sample v[16:19], [v4, v4], s[0:7], s[8:11] dmask:15 dim:2D";
    let code = assemble(&format!("s_mov_b32 m0, s12\n{sample}\n{EXPORT}"));
    let run = shaderlift::prepare(Input::new(&code), &options(Format::Spv)).unwrap();
    let picture = &shaderlift_gpu::Gpu::open().unwrap().run(&run.job).unwrap()[0];
    let colours: std::collections::BTreeSet<&[u8]> = picture.chunks(16).collect();
    assert!(colours.len() > 16, "{} colours", colours.len());
}
