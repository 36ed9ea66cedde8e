//! Masks, lanes and barriers: what is proven, what is emulated, and that both are right.

mod pixels;

use shaderlift::{Form, Format, Translation};

use crate::harness::{Assembler, Capture, Kernel, Runner, validate};

fn translate(capture: &Capture) -> Translation {
    capture.with_input(|input| shaderlift::translate(input, &capture.options)).unwrap()
}

fn form(kernel: &Kernel) -> Form {
    translate(&kernel.capture()).modules[0].form
}

#[test]
fn a_scalar_that_counts_a_divergent_loop_is_proven_only_inside_it() {
    let count = |after: &str| {
        Kernel::giving_v1(&format!(
            "s_mov_b32 s20, 0; v_and_b32 v2, 7, v0; again:; v_mov_b32 v1, s20; v_cmpx_ne_u32 s20, v2
             s_add_u32 s20, s20, 1; s_cbranch_execnz again; s_mov_b64 exec, -1; {after}"
        ))
    };
    let (inside, outside) = (count("s_nop 0"), count("v_mov_b32 v1, s20"));
    assert_eq!([form(&inside), form(&outside)], [Form::Lane, Form::Exact]);
    inside.expect(|lane| lane & 7);
    outside.expect(|_| 8);
}

#[test]
fn doubt_passes_through_a_conjunction_whose_other_side_holds() {
    let kernel = Kernel::new(
        "s_mov_b32 s20, 0; v_and_b32 v2, 7, v0; again:; v_cmpx_ne_u32 s20, v2; s_add_u32 s20, s20, 1
         s_cbranch_execnz again; s_mov_b64 exec, -1; v_cmp_gt_u32 s[22:23], 40, v0; v_cmp_lt_u32 vcc, 7, s20
         s_and_b64 vcc, vcc, s[22:23]; v_cndmask_b32 v1, 2, 3, vcc; s_mov_b64 exec, s[22:23]
         v_lshlrev_b32 v2, 2, v0; buffer_store_dword v1, v2, s[4:7], 0 offen",
    );
    assert_eq!(form(&kernel), Form::Exact);
    kernel.expect(|lane| if lane < 40 { 3 } else { 0 });
}

#[test]
fn lanes_agree_on_a_vector_that_counts_a_divergent_loop_only_inside_it() {
    let count = |inside: &str, after: &str| {
        Kernel::giving_v1(&format!(
            "v_mov_b32 v3, 0; v_and_b32 v2, 7, v0; again:; {inside}; v_add_nc_u32 v3, 1, v3
             v_cmpx_le_u32 v3, v2; s_cbranch_execnz again; s_mov_b64 exec, -1; {after}"
        ))
    };
    let read = "v_readfirstlane_b32 s20, v3; v_mov_b32 v1, s20";
    let (inside, outside) = (count(read, "s_nop 0"), count("s_nop 0", read));
    assert_eq!([form(&inside), form(&outside)], [Form::Lane, Form::Exact]);
    inside.expect(|lane| lane & 7);
    outside.expect(|_| 1);
}

#[test]
fn an_idle_wave_reads_what_its_first_lane_kept() {
    for written in ["v_add_nc_u32 v2, 100, v0", "v_mov_b32 v2, 100"] {
        let kernel = Kernel::giving_v1(&format!(
            "v_add_nc_u32 v2, 7, v0; v_cmpx_gt_u32 v0, 99; {written}; v_readfirstlane_b32 s20, v2
             s_mov_b64 exec, -1; v_mov_b32 v1, s20"
        ));
        kernel.expect(|_| 7);
    }
}

#[test]
fn a_loop_may_carry_a_mask_whose_halves_are_made_apart() {
    let kernel = Kernel::giving_v1(
        "v_cmp_gt_u32 s[20:21], 9, v0; v_cmp_gt_u32 s[26:27], 40, v0; s_mov_b32 s24, 0
         again: v_cndmask_b32 v1, 0, 1, s[20:21]; v_cndmask_b32 v2, 0, 2, s[26:27]; v_add_nc_u32 v1, v1, v2
         v_cmp_gt_u32 s[22:23], 5, v0; s_cmp_eq_u64 s[20:21], 0; s_cselect_b32 s20, s23, s22; s_mov_b32 s21, s27
         s_xor_b64 s[26:27], s[26:27], s[22:23]; s_add_u32 s24, s24, 1; s_cmp_lt_u32 s24, 2; s_cbranch_scc1 again",
    );
    kernel.expect(|lane| match lane {
        0..5 => 1,
        5..32 => 2,
        32..40 => 3,
        _ => 0,
    });
}

#[test]
fn a_comparison_of_two_masks_is_a_vote() {
    let source =
        "v_cmpx_gt_u32 24, v0; v_mov_b32 v1, 1; v_cmp_lt_u32 vcc_lo, 3, v0; s_cmp_eq_u32 vcc_lo, exec_lo
         s_cbranch_scc1 all; s_mov_b32 s20, exec_lo; s_xor_b32 exec_lo, vcc_lo, exec_lo; v_mov_b32 v1, 7
         s_mov_b32 exec_lo, s20; all:; v_lshlrev_b32 v2, 2, v0; buffer_store_dword v1, v2, s[4:7], 0 offen";
    let assembler = Assembler { wave_size: 32, ..Assembler::PS5 };
    let kernel = Kernel { assembler, threads: 32, output_words: 24, ..Kernel::new(source) };
    assert_eq!(form(&kernel), Form::Lane);
    kernel.expect(|lane| if lane > 3 { 1 } else { 7 });
}

#[test]
fn an_emulated_wave_keeps_three_coordinates() {
    let source = "v_lshl_or_b32 v1, v1, 8, v0; v_lshl_or_b32 v1, v2, 16, v1; v_mbcnt_lo_u32_b32 v2, -1, 0
         v_lshlrev_b32 v2, 2, v2; buffer_store_dword v1, v2, s[4:7], 0 offen";
    let mut capture = Kernel { threads: 5, output_words: 30, ..Kernel::new(source) }.capture();
    let state = &mut capture.json["shaders"][0]["state"];
    state["COMPUTE_NUM_THREAD_Y"] = 3.into();
    state["COMPUTE_NUM_THREAD_Z"] = 2.into();
    state["COMPUTE_PGM_RSRC2"] = (state["COMPUTE_PGM_RSRC2"].as_u64().unwrap() | 2 << 11).into();
    capture.options.form = Some(Form::Exact);
    let places = (0..30).map(|lane| (lane % 5) | (lane / 5 % 3) << 8 | (lane / 15) << 16);
    capture.expect("output", &places.collect::<Vec<_>>());
}

#[test]
fn a_waterfall_loop_is_one_turn() {
    let waterfall = |body: &str| {
        Kernel::giving_v1(&format!(
            "v_and_b32 v2, 5, v0; v_mov_b32 v1, 0; again:; v_readfirstlane_b32 s20, v2; v_cmp_eq_u32 vcc, s20, v2
             {body}; s_and_saveexec_b64 s[22:23], vcc; s_mul_i32 s21, s20, 10; v_add_nc_u32 v1, s21, v1
             s_xor_b64 exec, exec, s[22:23]; s_cbranch_execnz again"
        ))
    };
    let (plain, counting) = (waterfall("s_nop 0"), waterfall("v_add_nc_u32 v1, 1, v1"));
    assert_eq!([form(&plain), form(&counting)], [Form::Lane, Form::Exact]);
    plain.expect(|lane| (lane & 5) * 10);
    counting.expect(|lane| (lane & 5) * 10 + 1 + (lane & 1) + (lane & 4) / 2);
}

#[test]
fn an_aggregated_atomic_is_recovered() {
    let rank = "v_mbcnt_lo_u32_b32 v3, exec_lo, 0; v_mbcnt_hi_u32_b32 v3, exec_hi, v3";
    let by_rank = format!("{rank}; v_cmp_eq_u32 vcc, 0, v3");
    let by_first = format!("{rank}; s_ff1_i32_b64 s21, exec; s_lshl_b64 vcc, 1, s21");
    for election in [by_rank, by_first] {
        let source = format!(
            "v_and_b32 v2, 3, v0; v_cmpx_ne_u32 0, v2; s_cbranch_execz end; {election}; s_bcnt1_i32_b64 s20, exec
             s_and_saveexec_b64 s[22:23], vcc; s_cbranch_execz joined; s_lshl_b32 s20, s20, 2; v_mov_b32 v1, s20
             buffer_atomic_add v1, off, s[4:7], 0 glc; joined:; s_mov_b64 exec, s[22:23]; v_readfirstlane_b32 s20, v1
             v_lshl_add_u32 v1, v3, 2, s20; v_mov_b32 v2, 1; buffer_atomic_add v2, v1, s[4:7], 0 offen offset:4; end:"
        );
        let kernel = Kernel { threads: 128, output_words: 128, ..Kernel::new(source) };
        assert_eq!(form(&kernel), Form::Lane);
        kernel.expect(|word| if word == 0 { 96 * 4 } else { (word <= 96).into() });
    }
}

#[test]
fn a_lanes_number_is_its_rank_only_when_every_lane_is_active() {
    let ranked_by_number = |narrowing: &str| {
        let source = format!(
            "v_mbcnt_lo_u32_b32 v3, -1, 0; v_mbcnt_hi_u32_b32 v3, -1, v3; {narrowing}
             s_ff1_i32_b64 s21, exec; s_lshl_b64 vcc, 1, s21; s_bcnt1_i32_b64 s20, exec
             s_and_saveexec_b64 s[22:23], vcc; s_cbranch_execz joined; s_lshl_b32 s20, s20, 2; v_mov_b32 v1, s20
             buffer_atomic_add v1, off, s[4:7], 0 glc; joined:; s_mov_b64 exec, s[22:23]; v_readfirstlane_b32 s20, v1
             v_lshl_add_u32 v1, v3, 2, s20; v_mov_b32 v2, 1; buffer_atomic_add v2, v1, s[4:7], 0 offen offset:4"
        );
        Kernel { output_words: 65, ..Kernel::new(source) }
    };
    let (all, odd) =
        (ranked_by_number("s_nop 0"), ranked_by_number("v_and_b32 v2, 1, v0; v_cmpx_ne_u32 0, v2"));
    assert_eq!([form(&all), form(&odd)], [Form::Lane, Form::Exact]);
    all.expect(|word| if word == 0 { 64 * 4 } else { 1 });
    odd.expect(|word| if word == 0 { 32 * 4 } else { (word - 1) & 1 });
}

#[test]
fn an_elected_maximum_is_recovered() {
    let source = "v_cmpx_lt_u32 9, v0; s_cbranch_execz end; s_ff1_i32_b64 s21, exec; s_lshl_b64 vcc, 1, s21
         s_and_saveexec_b64 s[22:23], vcc; s_cbranch_execz end; v_mov_b32 v1, 7; buffer_atomic_umax v1, off, s[4:7], 0; end:";
    let kernel = Kernel { output_words: 1, ..Kernel::new(source) };
    assert_eq!(form(&kernel), Form::Lane);
    kernel.expect(|_| 7);
}

#[test]
fn a_constant_mask_may_treat_the_halves_of_a_wave_differently() {
    let kernel = Kernel::giving_v1(
        "v_mov_b32 v1, 0; v_and_b32 v2, 1, v0; v_cmpx_ne_u32 0, v2; s_and_saveexec_b64 s[20:21], 14; s_cbranch_execz rest
         v_mov_b32 v1, 1; rest: s_andn2_b64 exec, s[20:21], exec; v_mov_b32 v1, 2",
    );
    assert_eq!(form(&kernel), Form::Lane);
    kernel.expect(|lane| (lane & 1) * if lane < 4 { 1 } else { 2 });
}

#[test]
fn lanes_that_pad_a_wave_can_be_woken() {
    let source = "s_mov_b64 exec, -1; v_mov_b32 v1, 1; buffer_atomic_add v1, off, s[4:7], 0";
    let kernel = Kernel { threads: 40, output_words: 1, ..Kernel::new(source) };
    assert_eq!(form(&kernel), Form::Exact);
    kernel.expect(|_| 64);
}

#[test]
fn waves_share_memory_in_step_without_barriers() {
    let source = "v_lshlrev_b32 v2, 2, v0; v_xor_b32 v3, 0x7c, v2; v_mov_b32 v1, v0; s_mov_b32 s20, 0; again:
         ds_write_b32 v2, v1; ds_read_b32 v1, v3; v_add_nc_u32 v1, 1, v1; s_add_u32 s20, s20, 1
         s_cmp_lt_u32 s20, 3; s_cbranch_scc1 again; buffer_store_dword v1, v2, s[4:7], 0 offen";
    for threads in [32, 96] {
        let assembler = Assembler { wave_size: 32, ..Assembler::PS5 };
        let kernel = Kernel {
            assembler,
            threads,
            lds_bytes: 512,
            output_words: threads as usize,
            ..Kernel::new(source)
        };
        assert_eq!(form(&kernel), Form::Lane);
        kernel.expect(|thread| (thread ^ 31) + 3);
    }
}

#[test]
fn a_barrier_after_some_lanes_have_left_still_holds() {
    let source =
        "v_cmpx_gt_u32 100, v0; s_cbranch_execz end; v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; s_barrier
         v_sub_nc_u32 v3, 396, v2; ds_read_b32 v1, v3; buffer_store_dword v1, v2, s[4:7], 0 offen; end:";
    let kernel = Kernel { threads: 192, lds_bytes: 512, output_words: 192, ..Kernel::new(source) };
    assert_eq!(form(&kernel), Form::Lane);
    kernel.expect(|thread| 99u32.saturating_sub(thread));
}

#[test]
fn either_form_can_be_forced() {
    let mut vote = Kernel::giving_v1(
        "v_cmp_eq_u32 vcc, 3, v0; v_mov_b32 v1, 0; s_cbranch_vccz end; v_mov_b32 v1, 1; end:",
    )
    .capture();
    vote.expect("output", &[1; 64]);
    vote.options.form = Some(Form::Lane);
    let warning = translate(&vote).diagnostics.remove(0).to_string();
    assert!(warning.contains("lane-assumed") && warning.contains("s_cbranch_vccz"), "{warning}");
    assert_eq!(Runner::Vulkan.run(&vote).unwrap()["output"].iter().sum::<u32>(), 1);

    let mut plain = Kernel::giving_v1("v_mov_b32 v1, v0").capture();
    plain.options.form = Some(Form::Exact);
    assert_eq!(translate(&plain).modules[0].form, Form::Exact);
    plain.expect("output", &Vec::from_iter(0..64));
}

/// No software driver has subgroups as large as a wave, so this can only be validated.
#[test]
fn native_subgroups_replace_workgroup_memory() {
    let source = "v_mul_u32_u24 v1, 3, v0; v_add_nc_u32_dpp v1, v1, v1 row_shr:1; v_cmp_gt_u32 vcc, 9, v1
         v_readfirstlane_b32 s20, v1; s_cbranch_vccz end; v_mbcnt_lo_u32_b32 v1, vcc_lo, s20; end:";
    let mut capture = Kernel::giving_v1(source).capture();
    (capture.options.native_subgroups, capture.options.to) = (true, Format::Spvasm);
    let module = translate(&capture).modules.remove(0);
    let text = module.code.text().unwrap();
    assert_eq!((module.form, module.subgroup_size), (Form::Exact, Some(64)));
    assert!(text.contains("OpGroupNonUniformBallot") && text.contains("OpGroupNonUniformShuffle"), "{text}");
    assert!(!text.contains("OpControlBarrier"), "{text}");
    capture.options.to = Format::Spv;
    validate(&translate(&capture).modules[0].code.to_bytes()).unwrap();
}

#[test]
fn a_number_that_was_once_a_mask_is_compared_lane_by_lane() {
    let source = "v_cmp_gt_u32 s20, 3, v0; v_and_b32 v2, s20, v0; v_cmp_eq_u32 vcc_lo, 0, v2
        v_cndmask_b32 v1, 0, 1, vcc_lo; v_cmp_eq_u32 vcc_lo, 5, v2; v_cndmask_b32 v1, v1, 2, vcc_lo";
    let assembler = Assembler { wave_size: 32, ..Assembler::PS5 };
    let kernel = Kernel { assembler, threads: 32, output_words: 32, ..Kernel::giving_v1(source) };
    kernel.expect(|lane| u32::from(lane % 8 == 0) + 2 * u32::from(lane % 8 == 5));
}
