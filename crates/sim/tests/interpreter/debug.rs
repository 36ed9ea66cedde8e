//! What the debugger records, against whole runs and values worked out by hand.

use shaderlift_input::{Source, Work};
use shaderlift_ir::{Code, Severity, Stage};
use shaderlift_sim::debug::{self, STRETCH_STEPS, Stretch, Subject, Trace};
use shaderlift_sim::{Settings, run};

use crate::captures::{folder, load};
use crate::kernel::{kernel, maxwell_kernel};

const STORE: &str = "v_lshlrev_b32 v0, 2, v0\n global_store_dword v0, v1, s[0:1]\n s_endpgm";

fn trace(source: &Source, subject: Subject) -> Trace {
    debug::trace(source, Settings::default(), subject).unwrap()
}

fn thread(x: u32) -> Subject {
    Subject::Thread { id: [x, 0, 0], after_earlier_groups: false }
}

fn pixel(x: u32, y: u32) -> Subject {
    Subject::Pixel { x, y, fragment: None }
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The offset and the value of what the subject's lane last sent to a target.
fn last_write(trace: &Trace, target: &str) -> Option<(Option<u64>, u32)> {
    let mut writes = trace.stretch.steps.iter().flat_map(|step| &step.writes).rev();
    writes.find_map(|write| {
        let index = write.lanes.iter().rposition(|&lane| lane == trace.lane && write.target == target)?;
        Some((write.offsets.get(index).copied(), write.values[index]))
    })
}

/// A register before a step of a stretch.
fn register(trace: &Trace, stretch: &Stretch, name: &str, step: u32) -> Vec<u32> {
    let number = trace.registers.iter().find(|register| register.name == name).expect(name).number;
    let mut changes = stretch.steps[..(step - stretch.first) as usize].iter().flat_map(|step| &step.changes);
    let last = changes.rfind(|change| change.register == number);
    last.map_or(&stretch.registers[usize::from(number)], |change| &change.values).clone()
}

#[test]
fn a_pixel_s_wave_exports_what_the_whole_draw_leaves_there() {
    for name in [
        "triangle.aco-w64-cull",
        "triangle.uam",
        "fragment-discard.aco-w64-half",
        "fragment-discard.uam",
        "textured.llvm-w32-legacy",
        "textured.nak",
        "tessellation-flat.aco-w32",
        "geometry-instanced.uam",
        "mesh-fan.aco-w32",
    ] {
        let source = load(&folder(name));
        let Some(Work::Draw(draw)) = source.work else { panic!("{name} does not draw") };
        let picture = words(&run(&source, Settings::default()).unwrap().outputs[0].bytes);
        let mut lit = 0;
        for (index, color) in (0..).zip(picture.chunks(4)).step_by(picture.len() / 4 / 23) {
            let subject = pixel(index % draw.size[0], index / draw.size[0]);
            let found = debug::trace(&source, Settings::default(), subject);
            match found.ok().filter(|trace| trace.fragments.contains(&true)) {
                Some(trace) => {
                    let exported = ["r", "g", "b", "a"].map(|c| last_write(&trace, &format!("color0.{c}")));
                    assert_eq!(exported.map(|write| write.unwrap().1), color, "{name}, pixel {index}");
                    lit += 1;
                }
                None => assert_eq!(color, [0; 4], "{name}, pixel {index}"),
            }
        }
        assert!(lit > 0, "{name}");
    }
}

#[test]
fn one_pixel_takes_a_sliver_of_the_picture_s_work() {
    for name in ["gallery-aurora.aco-w32", "gallery-aurora.uam"] {
        let (source, settings) = (load(&folder(name)), Settings { steps: 200_000, ..Settings::default() });
        assert_eq!(run(&source, settings).unwrap_err().code, Code::LimitExceeded);
        let trace = debug::trace(&source, settings, pixel(40, 40)).unwrap();
        assert_eq!((trace.fragments, trace.diagnostics), (vec![true], vec![]), "{name}");
        assert_eq!(trace.pixels[usize::from(trace.lane)], [40, 40]);
    }
}

#[test]
fn every_stage_has_a_first_wave_and_every_draw_its_vertices() {
    for name in [
        "tessellation-flat.aco-w32",
        "tessellation-flat.uam",
        "geometry-instanced.aco-w64-legacy",
        "geometry-instanced.uam",
        "textured.llvm-w32-legacy",
        "mesh-fan.aco-w32",
    ] {
        let source = load(&folder(name));
        for stage in source.shaders.iter().filter_map(|shader| shader.stage) {
            let trace = trace(&source, Subject::Wave { stage, index: 0, lane: 1 });
            assert_eq!((trace.stage, trace.lane, trace.diagnostics), (stage, 1, vec![]), "{name}");
            assert!(trace.instructions.iter().any(|instruction| instruction.writes), "{name}, {stage:?}");
        }
        let vertex = debug::trace(&source, Settings::default(), Subject::Vertex { vertex: 2, instance: 0 });
        let expected = source.shaders[0].stage.filter(|&stage| stage != Stage::Mesh);
        assert_eq!(vertex.ok().map(|trace| (trace.stage, trace.lane)), expected.map(|stage| (stage, 2)));
    }
}

#[test]
fn a_word_leads_to_the_store_that_leaves_it() {
    for name in ["add-integers.aco-w32", "add-integers.uam", "image-store.aco-w32", "atomic-image.nak"] {
        let source = load(&folder(name));
        let output = run(&source, Settings::default()).unwrap().outputs.remove(0);
        let values = words(&output.bytes);
        let index = values.iter().rposition(|&word| word != 0).unwrap();
        let trace = trace(&source, Subject::Word { output: output.name.clone(), index: index as u32 });
        let write = &trace.stretch.steps[trace.writing_step.unwrap() as usize].writes[0];
        let place = write.offsets.iter().rposition(|&offset| offset == 4 * index as u64).unwrap();
        let found = (&write.target, write.lanes[place], write.values[place]);
        assert_eq!(found, (&output.name, trace.lane, values[index]), "{name}");
    }
}

#[test]
fn steps_show_registers_masks_and_stores() {
    let source = kernel(70, &format!("v_add_nc_u32 v1, 10, v0\n v_cmpx_lt_u32 65, v0\n {STORE}"));
    let trace = trace(&source, thread(67));
    assert_eq!((trace.lane, words(&trace.path)), (3, vec![0, 4, 12, 16, 24]));
    assert_eq!(register(&trace, &trace.stretch, "v1", 1)[..6], [74, 75, 76, 77, 78, 79]);
    assert_eq!(register(&trace, &trace.stretch, "EXEC", 1)[..7], [1, 1, 1, 1, 1, 1, 0]);
    assert_eq!(register(&trace, &trace.stretch, "EXEC", 2)[..7], [0, 0, 1, 1, 1, 1, 0]);
    assert_eq!(last_write(&trace, "result"), Some((Some(4 * 67), 77)));
}

#[test]
fn a_warp_shows_its_predicates_and_its_stack() {
    let text =
        "S2R R0, SR_LANEID; ISETP.LT.AND P0, PT, R0, 0x2, PT; SSY done; @P0 SYNC; MOV32I R1, 0x7; SYNC;
        done: EXIT";
    let trace = trace(&maxwell_kernel(4, text), thread(0));
    assert_eq!(register(&trace, &trace.stretch, "P0", 2)[..4], [1, 1, 0, 0]);
    assert_eq!(register(&trace, &trace.stretch, "active", 4)[..5], [0, 0, 1, 1, 0]);
    let top = &trace.stretch.steps[3].stack.as_ref().unwrap()[0];
    assert_eq!((top.kind, top.target, top.lanes), ("SYNC", words(&trace.path)[6], 0b11));
    assert_eq!(register(&trace, &trace.stretch, "active", 6)[..5], [1, 1, 1, 1, 0]);
}

#[test]
fn only_float_arithmetic_in_a_running_lane_makes_a_nan() {
    let text = "v_mov_b32 v1, -1
        v_add_nc_u32 v1, 0x7fc00000, v0
        v_mov_b32 v2, 0x7f800000
        v_mul_legacy_f32 v3, 0, v2
        v_mul_f32 v3, 0, v2 clamp
        v_cndmask_b32 v3, -v1, |v1|, vcc
        v_cmpx_ne_u32 3, v0
        v_cvt_f32_u32 v4, v0
        v_mul_f32 v3, v4, v2
        v_sub_f32 v4, 1.0, v4
        v_sqrt_f32 v3, v4
        s_endpgm";
    assert_eq!(trace(&kernel(4, text), thread(0)).first_nans[..5], [Some(8), None, Some(10), None, None]);

    let text = "MOV32I R1, 0xffffffff; S2R R0, SR_LANEID; ISETP.NE.AND P0, PT, R0, 0x3, PT; I2F.F32.S32 R4, R0;
        MOV32I R2, 0x7f800000; FMUL.FMZ R3, R4, R2; FMUL R3, R4, R2; FADD R4, -R4, 1; @P0 MUFU.RSQ R3, R4; EXIT";
    assert_eq!(trace(&maxwell_kernel(4, text), thread(0)).first_nans[..4], [Some(6), None, Some(8), None]);
}

#[test]
fn any_stretch_of_a_long_wave_can_be_had_and_none_is_long() {
    let text = "v_mov_b32 v1, 0\n s_mov_b32 s2, 0\n v_add_nc_u32 v1, v0, v1\n s_add_u32 s2, s2, 1
        s_cmp_lt_u32 s2, 10000\n s_cbranch_scc1 -5\n s_endpgm";
    let source = kernel(64, text);
    let trace = trace(&source, thread(5));
    assert_eq!((trace.path.len(), trace.stretch.steps.len()), (4 * 40_003, STRETCH_STEPS as usize));
    let stretch = |first| debug::stretch(&source, Settings::default(), trace.subject.clone(), first);
    let middle = stretch(30_001).unwrap();
    assert_eq!(middle.steps.len(), STRETCH_STEPS as usize);
    assert_eq!(register(&trace, &middle, "v1", 2 + 4 * 8000)[5], 5 * 8000);
    assert_eq!(stretch(40_000).unwrap().steps.len(), 3);
    assert_eq!(stretch(50_000).unwrap_err().code, Code::InvalidOption);
}

#[test]
fn a_workgroup_runs_alone_unless_it_has_atomics() {
    let traced = |access: &str| {
        let mut source = kernel(1, &format!("v_mov_b32 v1, 1\n {access}\n s_endpgm"));
        source.work = Some(Work::Dispatch([9, 1, 1]));
        trace(&source, thread(6))
    };
    assert_eq!(traced("global_store_dword v0, v1, s[0:1]").subject, thread(6));
    let counting = traced("global_atomic_add v2, v0, v1, s[0:1] glc");
    assert_eq!(register(&counting, &counting.stretch, "v2", 2)[0], 6);
}

#[test]
fn a_wave_that_fails_can_be_followed_up_to_its_fault() {
    let trace = trace(&kernel(1, "s_nop 0\n s_load_dword s2, s[0:1], 0x40\n s_endpgm"), thread(0));
    assert_eq!((words(&trace.path), trace.stretch.steps.len()), (vec![0, 4], 1));
    assert_eq!((trace.diagnostics[0].code, trace.diagnostics[0].offset), (Code::MalformedInput, Some(4)));
}

#[test]
fn a_subject_that_never_runs_is_named() {
    let word = |output: &str, index| Subject::Word { output: output.into(), index };
    let (draw, dispatch) = (load(&folder("triangle.uam")), kernel(4, "s_endpgm"));
    for (source, subject, message) in [
        (&draw, pixel(0, 0), "no fragment shader runs at pixel 0, 0"),
        (&draw, pixel(u32::MAX, u32::MAX), "no fragment shader runs"),
        (&draw, Subject::Pixel { x: 32, y: 32, fragment: Some(1) }, "has 1 fragments"),
        (&draw, Subject::Vertex { vertex: 3, instance: 0 }, "is not drawn"),
        (&draw, Subject::Wave { stage: Stage::Vertex, index: 1, lane: 0 }, "launches 1 waves"),
        (&dispatch, thread(u32::MAX), "no compute thread"),
        (&dispatch, word("result", 0), "never writes word 0"),
        (&dispatch, word("other", 0), "no output `other`"),
    ] {
        let error = debug::trace(source, Settings::default(), subject).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn blending_and_stencil_stop_a_run_and_warn_a_debugger() {
    for (name, value, what) in [
        ("CB_BLEND0_CONTROL", 1 << 30, "blending"),
        ("CB_COLOR_CONTROL", 0x66 << 16, "logic operation"),
        ("DB_DEPTH_CONTROL", 1, "stencil"),
        ("DB_DEPTH_CONTROL", 8, "depth bounds"),
    ] {
        let mut source = load(&folder("triangle.aco-w32"));
        source.shaders[1].state.as_mut().unwrap().insert(name.into(), value);
        assert!(run(&source, Settings::default()).unwrap_err().message.contains(what));
        let warning = &trace(&source, pixel(32, 32)).diagnostics[0];
        assert!(warning.severity == Severity::Warning && warning.message.contains(what));
    }
}
