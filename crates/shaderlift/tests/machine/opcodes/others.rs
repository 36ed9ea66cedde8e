//! A small shader for each form of each opcode outside the ALU.

use shaderlift::Stage;
use shaderlift_amd::isa::Opcode::{self, *};
use shaderlift_amd::isa::{Encoding, Flags, Type};

use super::{assembler_for, registers};
use crate::harness::words;

/// Descriptors and pointers are in s[0:15]. Data is in v[16:23] or s[16:31], and addresses in v[2:14].
const START: &str = "s_load_dwordx16 s[16:31], s[12:13], 0; s_mov_b32 m0, 0";

pub struct Shader {
    pub instruction: String,
    pub stage: Stage,
    pub source: String,
}

pub fn shaders(opcode: Opcode) -> Vec<Shader> {
    let info = opcode.info();
    let is_for_pixels =
        matches!(info.encoding, Encoding::Mimg | Encoding::Exp) || info.has(Flags::INTERPOLATE);
    let (stage, address, end) = match is_for_pixels {
        true => (Stage::Fragment, "v_interp_mov_f32 v2, p0, attr1.x", "exp mrt0 v16, v17, v18, v19 done vm"),
        false => (
            Stage::Compute,
            "v_mov_b32 v2, v0",
            "v_xor_b32 v16, s16, v16; global_store_dwordx4 v0, v[16:19], s[14:15]",
        ),
    };
    let copies: String = (3..24).map(|number| format!("v_add_nc_u32 v{number}, {number}, v2; ")).collect();
    let shader = |instruction: String| {
        let source = format!("{START}; {address}; {copies}{instruction}; 1: {end}; s_endpgm");
        Shader { instruction, stage, source }
    };
    instructions(opcode).into_iter().map(shader).collect()
}

fn instructions(opcode: Opcode) -> Vec<String> {
    let info = opcode.info();
    let operands = match info.encoding {
        _ if info.has(Flags::PS5_ONLY) => return vec![renumbered(opcode)],
        Encoding::Smem => scalar_memory(opcode),
        Encoding::Mubuf | Encoding::Mtbuf => buffer(opcode),
        Encoding::Flat | Encoding::Global | Encoding::Scratch => flat(opcode),
        Encoding::Ds => share(opcode),
        Encoding::Mimg => image(opcode),
        Encoding::Exp => vec!["mrt1 v16, off, v17, off".into(), "mrt1 v16, v16, v17, v17 compr".into()],
        _ if info.has(Flags::INTERPOLATE) => return interpolation(opcode),
        _ => return vec![control(opcode)],
    };
    operands.iter().map(|operands| format!("{} {operands}", info.name)).collect()
}

/// The registers of an operand, if it exists.
pub fn operand(file: char, first: usize, ty: Type) -> Option<String> {
    (ty != Type::None).then(|| registers(file, first, ty.dwords(true).into()))
}

pub fn list<const N: usize>(operands: [Option<String>; N]) -> String {
    operands.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// An atomic may or may not return the old value.
fn with_returns(opcode: Opcode, forms: Vec<String>) -> Vec<String> {
    match opcode {
        buffer_atomic_csub => forms.into_iter().map(|form| form + " glc").collect(),
        _ if opcode.info().has(Flags::ATOMIC) => {
            vec![forms[0].clone(), format!("{} glc", forms[forms.len() - 1])]
        }
        _ => forms,
    }
}

fn control(opcode: Opcode) -> String {
    let info = opcode.info();
    let next = "s_getpc_b64 s[32:33]; s_add_u32 s32, s32, 12; s_addc_u32 s33, s33, 0";
    let operands = match opcode {
        s_setpc_b64 => return format!("{next}; s_setpc_b64 s[32:33]"),
        s_swappc_b64 => return format!("{next}; s_swappc_b64 s[34:35], s[32:33]"),
        s_call_b64 => "s[32:33], 1f",
        s_getpc_b64 | s_rfe_b64 => "s[32:33]",
        s_subvector_loop_begin | s_subvector_loop_end => "s17, 1f",
        s_getreg_b32 => "s16, hwreg(HW_REG_MODE)",
        s_setreg_b32 => "hwreg(HW_REG_FLAT_SCR_LO), s16",
        s_setreg_imm32_b32 => "hwreg(HW_REG_MODE, 4, 4), 15",
        s_sendmsg => "sendmsg(MSG_GS_DONE, GS_OP_NOP)",
        s_waitcnt_vscnt | s_waitcnt_vmcnt | s_waitcnt_expcnt | s_waitcnt_lgkmcnt => "null, 0",
        _ if info.has(Flags::BRANCH) => "1f",
        _ if info.has(Flags::NO_IMMEDIATE) => "",
        _ => "0",
    };
    format!("{} {operands}", info.name)
}

fn interpolation(opcode: Opcode) -> Vec<String> {
    let name = opcode.name();
    let both =
        |text: &str| ["_e32", "_e64"].map(|suffix| text.replace('@', &format!("{name}{suffix}"))).to_vec();
    match opcode {
        v_interp_p1_f32 => both("@ v16, v0, attr0.x; v_interp_p2_f32 v16, v1, attr0.x"),
        v_interp_p2_f32 => both("v_interp_p1_f32 v16, v0, attr0.x; @ v16, v1, attr0.x"),
        v_interp_mov_f32 => both("@ v16, p0, attr0.x"),
        v_interp_p1lv_f16 => vec![format!(
            "v_interp_mov_f32 v3, p0, attr0.x; {name} v4, v0, attr0.x, v3; v_interp_p2_f16 v16, v1, attr0.x, v4"
        )],
        _ => vec!["v_interp_p1ll_f16 v4, v0, attr0.x high; v_interp_p2_f16 v16, v1, attr0.x, v4 high".into()],
    }
}

fn scalar_memory(opcode: Opcode) -> Vec<String> {
    let info = opcode.info();
    let data = match opcode {
        s_atc_probe | s_atc_probe_buffer => Some("7".into()),
        _ => operand('s', 16, info.src[1]).or(operand('s', 16, info.dst)),
    };
    let head = list([data, operand('s', 0, info.src[0])]);
    if info.src[0] == Type::None {
        return vec![head];
    }
    with_returns(opcode, vec![format!("{head}, 0x10"), format!("{head}, s8")])
}

fn buffer(opcode: Opcode) -> Vec<String> {
    let info = opcode.info();
    let Some(data) = operand('v', 16, info.src[0]).or(operand('v', 16, info.dst)) else {
        return vec![String::new()];
    };
    let format = if info.encoding == Encoding::Mtbuf { " format:[BUF_FMT_8_8_8_8_UNORM]" } else { "" };
    let addresses = [("v2", "offen offset:8"), ("v[2:3]", "idxen offen")];
    let forms = addresses.map(|(address, flags)| format!("{data}, {address}, s[0:3], s8{format} {flags}"));
    with_returns(opcode, forms.to_vec())
}

fn flat(opcode: Opcode) -> Vec<String> {
    let info = opcode.info();
    let addresses: &[(Option<&str>, Option<&str>)] = match info.encoding {
        _ if info.name.contains("addtid") => &[(None, Some("s[0:1]"))],
        Encoding::Flat => &[(Some("v[2:3]"), None)],
        Encoding::Global => &[(Some("v[2:3]"), Some("off")), (Some("v2"), Some("s[0:1]"))],
        _ => &[(Some("v2"), Some("off")), (Some("off"), Some("s8"))],
    };
    let form = |(vector, scalar): (Option<&str>, Option<&str>), returns: bool| {
        let dst = operand('v', 16, info.dst).filter(|_| returns);
        let operands =
            list([dst, vector.map(String::from), operand('v', 16, info.src[0]), scalar.map(String::from)]);
        operands + if returns && info.has(Flags::ATOMIC) { " offset:8 glc" } else { " offset:8" }
    };
    let mut forms: Vec<_> = addresses.iter().map(|&address| form(address, true)).collect();
    if info.has(Flags::ATOMIC) && opcode != global_atomic_csub {
        forms.push(form(addresses[0], false));
    }
    forms
}

fn share(opcode: Opcode) -> Vec<String> {
    let info = opcode.info();
    let [address, first, second] =
        [(2, 0), (16, 1), (20, 2)].map(|(first, slot)| operand('v', first, info.src[slot]));
    let operands = list([operand('v', 16, info.dst), address, first, second]);
    let operands = match opcode {
        ds_nop => return vec![operands],
        _ if info.has(Flags::TWO_OFFSETS) => operands + " offset0:1 offset1:3",
        _ => operands + " offset:16",
    };
    match opcode {
        ds_permute_b32 | ds_bpermute_b32 | ds_swizzle_b32 => vec![operands],
        _ if info.has(Flags::GWS) || opcode == ds_ordered_count => vec![operands + " gds"],
        _ => vec![operands.clone(), operands + " gds"],
    }
}

fn image(opcode: Opcode) -> Vec<String> {
    let info = opcode.info();
    if let image_bvh_intersect_ray | image_bvh64_intersect_ray = opcode {
        let pointer = if opcode == image_bvh_intersect_ray { 1 } else { 2 };
        let form = |words: usize, flag: &str| {
            format!("v[16:19], {}, s[0:3]{flag}", registers('v', 2, pointer + words))
        };
        return vec![form(10, ""), form(7, " a16")];
    }
    let extras = [Flags::OFFSET, Flags::BIAS, Flags::COMPARE, Flags::LOD, Flags::LOD_CLAMP];
    let gradients = if info.has(Flags::G16) { 2 } else { 4 * usize::from(info.has(Flags::GRADIENTS)) };
    let is_multisampled = info.name.contains("msaa");
    let coordinates = if opcode == image_get_resinfo { 0 } else { 2 + usize::from(is_multisampled) };
    let count = coordinates + gradients + extras.into_iter().filter(|&flag| info.has(flag)).count();
    let (data, mask) = match opcode {
        _ if info.name.ends_with("cmpswap") => ("v[16:17]", 3),
        _ if info.has(Flags::GATHER) => ("v[16:19]", 1),
        _ if info.has(Flags::ATOMIC | Flags::COMPARE) || is_multisampled => ("v16", 1),
        _ => ("v[16:17]", 3),
    };
    let sampler = if info.has(Flags::SAMPLER) { ", s[8:11]" } else { "" };
    let dim = if is_multisampled { "2D_MSAA" } else { "2D" };
    let form = |address: String| format!("{data}, {address}, s[0:7]{sampler} dmask:{mask} dim:{dim}");
    let scattered: Vec<_> = (2..2 + count).rev().map(|number| format!("v{number}")).collect();
    let mut forms = vec![form(registers('v', 2, count))];
    if count > 1 {
        forms.push(form(format!("[{}]", scattered.join(", "))));
    }
    with_returns(opcode, forms)
}

/// The words of a sample that LLVM does not know: those of its plain relative, with the opcode's top bit set.
fn renumbered(opcode: Opcode) -> String {
    let name = opcode.name().replacen("_a_", "_", 1);
    let plain = Opcode::ALL.iter().find(|plain| plain.name() == name.trim_end_matches("_a")).unwrap();
    let code = words(&assembler_for(*plain).assemble(&instructions(*plain)[0]));
    format!(".long {:#x}, {:#x}", code[0] | 1, code[1])
}
