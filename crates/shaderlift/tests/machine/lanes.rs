//! Instructions that reach other lanes or other registers, against the manual's pseudo-code.

use crate::harness::{Assembler, Kernel};

const OLD: u32 = 7;
/// An EXEC with holes in most quads.
const SOME: u64 = 0xf7fe_ddbf_6fdf_fb7a;

/// What an instruction leaves in a lane's v1, given the lane and whether each lane is active.
type Model = Box<dyn Fn(u32, &dyn Fn(u32) -> bool) -> u32>;

/// Runs each instruction with 100 + lane in v2, in both wave sizes, with every lane active and with some.
fn check(examples: &[(String, Model)]) {
    for wave_size in [32, 64] {
        let runs: Vec<_> =
            examples.iter().flat_map(|example| [(example, u64::MAX), (example, SOME)]).collect();
        let set_exec = |exec: u64| {
            format!("s_mov_b32 exec_lo, {:#x}; s_mov_b32 exec_hi, {:#x}", exec as u32, exec >> 32)
        };
        let mut source = "v_lshlrev_b32 v3, 2, v0\n".to_owned();
        for (&((instruction, _), exec), run) in runs.iter().zip(0..) {
            source += &format!(
                "v_mov_b32 v1, {OLD}; v_add_nc_u32 v2, 100, v0; {}; {instruction}\n",
                set_exec(exec)
            );
            source += &format!("{}; s_mov_b32 s19, {}\n", set_exec(u64::MAX), 4 * wave_size * run);
            source += "buffer_store_dword v1, v3, s[4:7], s19 offen\n";
        }
        let assembler = Assembler { wave_size, ..Assembler::PS5 };
        let output_words = runs.len() * wave_size as usize;
        Kernel { assembler, threads: wave_size, output_words, ..Kernel::new(source) }.expect(|word| {
            let ((_, model), exec) = runs[(word / wave_size) as usize];
            model(word % wave_size, &|lane| lane < wave_size && exec >> lane & 1 == 1)
        });
    }
}

/// A move from the lane that `route` gives, if that is in range.
fn moved(route: impl Fn(u32) -> Option<u32> + 'static, fetch_inactive: bool, zero_fill: bool) -> Model {
    Box::new(move |lane, is_active| match route(lane) {
        _ if !is_active(lane) => OLD,
        Some(source) if fetch_inactive || is_active(source) => 100 + source,
        _ if zero_fill => 0,
        _ => OLD,
    })
}

#[test]
fn dpp_reads_the_lane_that_its_control_names() {
    type Route = fn(u32) -> Option<u32>;
    let controls: [(&str, Route); 9] = [
        ("quad_perm:[1,3,0,0]", |n| Some(n & !3 | [1, 3, 0, 0][n as usize % 4])),
        ("row_shl:3", |n| (n % 16 < 13).then_some(n + 3)),
        ("row_shr:5", |n| (n % 16 >= 5).then(|| n - 5)),
        ("row_ror:7", |n| Some(if n % 16 >= 7 { n - 7 } else { n + 9 })),
        ("row_mirror", |n| Some(n / 16 * 16 + 15 - n % 16)),
        ("row_half_mirror", |n| Some(n / 8 * 8 + 7 - n % 8)),
        ("row_share:2", |n| Some(n / 16 * 16 + 2)),
        ("row_xmask:3", |n| Some(n ^ 3)),
        ("row_xmask:13", |n| Some(n ^ 13)),
    ];
    let mut examples = Vec::new();
    for (control, route) in controls {
        for (flags, fetch, fill) in [("", false, false), ("bound_ctrl:1", false, true), ("fi:1", true, false)]
        {
            examples.push((format!("v_mov_b32_dpp v1, v2 {control} {flags}"), moved(route, fetch, fill)));
        }
    }
    let masked: Route = |n| (0b1010 >> (n / 16) & 0b0011 >> (n / 4 % 4) & 1 == 1).then_some(n ^ 15);
    examples.push((
        "v_mov_b32_dpp v1, v2 row_mirror row_mask:10 bank_mask:3".into(),
        moved(masked, false, false),
    ));
    for (lanes, fetch) in [([7, 0, 5, 2, 2, 4, 1, 3], false), ([1, 0, 3, 3, 5, 4, 7, 7], true)] {
        let instruction = format!("v_mov_b32_dpp v1, v2 dpp8:{lanes:?} fi:{}", u8::from(fetch));
        examples.push((instruction, moved(move |n| Some(n & !7 | lanes[n as usize % 8]), fetch, true)));
    }
    check(&examples);
}

#[test]
fn dpp_applies_to_a_comparison() {
    // v_cmp_lt_u32_dpp vcc, v2, v2 row_ror:1 fi:1, which LLVM cannot assemble.
    let source = "v_mov_b32 v2, v0; .long 0x7d8204fa, 0xff052102; v_cndmask_b32_e64 v1, 0, 1, vcc";
    Kernel::giving_v1(source).expect(|lane| u32::from(lane % 16 != 0));
}

#[test]
fn permlane_gathers_within_a_row_or_from_its_neighbour() {
    let mut examples = Vec::new();
    for (name, other_row) in [("v_permlane16_b32", 0), ("v_permlanex16_b32", 16)] {
        for (fetch, fill) in [(false, false), (true, false), (false, true)] {
            let flags = format!("op_sel:[{},{}]", u8::from(fetch), u8::from(fill));
            let instruction = format!("s_mov_b32 s20, 0x87654321; {name} v1, v2, s20, 0x0fedcba9 {flags}");
            examples
                .push((instruction, moved(move |n| Some((n & !15 ^ other_row) + (n + 1) % 16), fetch, fill)));
        }
    }
    check(&examples);
}

#[test]
fn single_lanes_are_read_written_and_counted() {
    let where_active = |value: fn(u32, &dyn Fn(u32) -> bool) -> u32| -> Model {
        Box::new(move |lane, is_active| if is_active(lane) { value(lane, is_active) } else { OLD })
    };
    let count =
        |low: &str, high: &str| format!("v_mbcnt_lo_u32_b32 v1, {low}, 5; v_mbcnt_hi_u32_b32 v1, {high}, v1");
    check(&[
        ("v_readlane_b32 s20, v2, 64; v_mov_b32 v1, s20".into(), where_active(|_, _| 100)),
        (
            "s_mov_b32 s21, 66; v_readlane_b32 s20, v2, s21; v_mov_b32 v1, s20".into(),
            where_active(|_, _| 102),
        ),
        (
            "v_readfirstlane_b32 s20, v2; v_mov_b32 v1, s20".into(),
            where_active(|_, is_active| (0..64).find(|&lane| is_active(lane)).unwrap() + 100),
        ),
        (
            "s_mov_b32 m0, 66; v_writelane_b32 v1, 9, m0".into(),
            Box::new(|lane, _| if lane == 2 { 9 } else { OLD }),
        ),
        (count("-1", "-1"), where_active(|lane, _| 5 + lane)),
        ("v_mbcnt_hi_u32_b32 v1, -1, 0".into(), where_active(|lane, _| lane.saturating_sub(32))),
        (
            count("exec_lo", "exec_hi"),
            where_active(|lane, is_active| 5 + (0..lane).filter(|&below| is_active(below)).count() as u32),
        ),
    ]);
}

/// Runs `source` for indices 0 to 3, in s20, with 0 to 7 in both v[10:17] and s[30:37]. Each group gives
/// those vector registers, or with `scalar` those scalar ones, as the digits of a number.
fn check_indexing(source: &str, scalar: bool, expected: [u32; 4]) {
    let fill: String = (0..8).map(|n| format!("v_mov_b32 v1{n}, {n}; s_mov_b32 s3{n}, {n}; ")).collect();
    let file = if scalar { "s3" } else { "v1" };
    let gather: String = (0..8).map(|n| format!("; v_lshl_or_b32 v1, v1, 4, {file}{n}")).collect();
    let store = "s_lshl_b32 s21, s8, 2; buffer_store_dword v1, off, s[4:7], s21";
    let source = format!(
        "{fill} s_buffer_load_dword s20, s[0:3], 0; s_add_u32 s20, s20, s8; {source}; v_mov_b32 v1, 0{gather}; {store}"
    );
    Kernel { threads: 1, groups: 4, output_words: 4, ..Kernel::new(source) }
        .expect(|group| expected[group as usize]);
}

#[test]
fn m0_indexes_registers() {
    let (m0, split) = ("s_mov_b32 m0, s20", "s_pack_ll_b32_b16 m0, s20, 2");
    let examples = [
        (m0, "@_movrels_b32 #0, #4", [0x4123_4567, 0x5123_4567, 0x6123_4567, 0x7123_4567]),
        (m0, "@_movreld_b32 #2, 15", [0x01f3_4567, 0x012f_4567, 0x0123_f567, 0x0123_4f67]),
        (split, "@_movrelsd_2_b32 #5, #0", [0x0123_4560, 0x0123_4561, 0x0123_4562, 0x0123_4563]),
        (m0, "v_movrelsd_b32 v14, v10", [0x0123_0567, 0x0123_4167, 0x0123_4527, 0x0123_4563]),
        (split, "v_swaprel_b32 v15, v10", [0x7123_4560, 0x0723_4561, 0x0173_4562, 0x0127_4563]),
        (
            "s_and_b32 m0, s20, 2",
            "s_movrels_b64 s[30:31], s[34:35]",
            [0x4523_4567, 0x4523_4567, 0x6723_4567, 0x6723_4567],
        ),
        (
            "s_and_b32 m0, s20, 2",
            "s_movreld_b64 s[34:35], s[30:31]",
            [0x0123_0167, 0x0123_0167, 0x0123_4501, 0x0123_4501],
        ),
        // Past the wave's 64 registers, a read gives v0 and a write does nothing.
        ("s_add_u32 m0, s20, 60", "v_movrels_b32 v17, v10; v_movreld_b32 v10, 9", [0x0123_4560; 4]),
    ];
    for (index, instruction, expected) in examples {
        for (unit, file) in
            [('v', "v1"), ('s', "s3")].into_iter().filter(|&(unit, _)| instruction.starts_with([unit, '@']))
        {
            let instruction = instruction.replace('@', &file[..1]).replace('#', file);
            check_indexing(&format!("{index}; {instruction}"), unit == 's', expected);
        }
    }
}
