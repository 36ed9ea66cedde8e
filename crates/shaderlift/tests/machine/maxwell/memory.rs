//! Constant buffers, pointers, generic addresses and atomics.

use super::kernel::{INPUT, Kernel, THREADS, halves, mentions, origins};

const OTHER: u64 = 0x9_ffff_fff0;

#[test]
fn constants_are_indexed_in_every_size_and_read_zero_outside() {
    let source = "LDC.S8 R0, c[0x3][R40]; SHL R4, R40, 0x1; LDC.U16 R1, c[0x3][R4+0x2];
        SHL R4, R40, 0x2; LDC R2, c[0x3][R4+-0x4]; SHL R4, R40, 0xe; LDC R3, c[0x3][R4]";
    let words = [0x80f1_7203, 0x0405_8687, 0x1122_3344, 0x5566_7788];
    let word = |index: u32| words.get(index as usize).copied().unwrap_or(0);
    Kernel::new(source, &[0]).with_constants(3, &words).expect(|n| {
        let half = word(n.div_ceil(2)) >> (16 * ((n + 1) % 2)) & 0xffff;
        [(word(n / 4) >> (8 * (n % 4))) as i8 as u32, half, word(n.wrapping_sub(1)), word(n << 12)]
    });
}

#[test]
fn a_register_picks_among_more_constant_buffers_than_a_target_has_uniforms() {
    let source =
        "SHL R4, R40, 0x11; LDC.IL R0, c[0x1][R4+0x4]; LDC.IS R1, c[0x2][R4]; LDC.ISL R2, c[0x2][R4]";
    let kernel = (1..17).fold(Kernel::new(source, &[0]), |kernel, slot| {
        kernel.with_constants(slot, &[slot.into(), 100 + u32::from(slot)])
    });
    kernel.expect(|n| [101 + 2 * n, 2 + 2 * n, if n < 6 { 2 + 2 * n } else { 0 }, 0]);
}

#[test]
fn a_pointer_is_found_through_the_carry_and_named_by_its_place() {
    let source =
        "ISCADD R4.CC, R40, c[0x2][0x8], 0x2; IADD.X R5, RZ, c[0x2][0xc]; LDG.E R0, [R4]; LDG.E R1, [R4+0x4]";
    let mut kernel = Kernel::new(source, &[0]).with_constants(2, &[[0, 0], halves(OTHER)].concat());
    kernel.capture.add_memory(OTHER, &(10..20).collect::<Vec<_>>(), None);
    kernel.expect(|n| [10 + n, 11 + n, 0, 0]);
    for translation in [kernel.translate().unwrap(), kernel.translate_bare(&[])] {
        let expected = [
            "the memory whose address is at byte 0x8 of constant buffer 2",
            "the memory whose address is at byte 0x8 of constant buffer 0",
        ];
        assert_eq!(origins(&translation), expected);
    }
}

#[test]
fn a_store_reaches_the_pointer_of_either_constant_buffer() {
    let source = "ISETP.LT.U32.AND P0, PT, R40, 0x3, PT; MOV R4, c[0x2][0x0]; MOV R5, c[0x2][0x4];
        @P0 MOV R4, c[0x3][0x0]; @P0 MOV R5, c[0x3][0x4];
        ISCADD R4.CC, R40, R4, 0x2; IADD.X R5, RZ, R5; IADD R6, R40, 0x1; STG.E [R4], R6";
    let mut kernel =
        Kernel::new(source, &[0; 8]).with_constants(2, &halves(INPUT)).with_constants(3, &halves(OTHER));
    kernel.capture.add_memory(OTHER, &[0; 8], Some("other"));
    kernel.finish().expect("input", &[0, 0, 0, 4, 5, 6, 7, 8]);
    kernel.finish().expect("other", &[1, 2, 3, 0, 0, 0, 0, 0]);
    let bound = origins(&kernel.translate_bare(&[]));
    for slot in [2, 3] {
        assert!(
            bound.contains(&format!("the memory whose address is at byte 0x0 of constant buffer {slot}"))
        );
    }
}

#[test]
fn a_pointer_that_the_shader_stored_is_followed_through_the_heap() {
    let source = "ISCADD R4.CC, R40, c[0x2][0x0], 0x2; IADD.X R5, RZ, c[0x2][0x4];
        ISCADD R6.CC, R40, R42, 0x3; IADD.X R7, RZ, R43; STG.E.64 [R6], R4; LDG.E.64 R8, [R6];
        LDG.E R0, [R8+0x4]; LDG.E.S16 R1, [R8+0x2]";
    let mut kernel = Kernel::new(source, &[0; 16]).with_constants(2, &halves(OTHER));
    kernel.capture.add_memory(OTHER, &(0..9).map(|n| 0xfff0_0000 + 0x1_0001 * n).collect::<Vec<_>>(), None);
    kernel.expect(|n| [0xfff1_0001 + 0x1_0001 * n, 0xffff_fff0 + n, 0, 0]);
}

#[test]
fn a_shader_that_only_reads_binds_the_pointers_that_it_loads() {
    let source = "LDG.E.128 R4, [R42]; ISCADD R4.CC, R40, R6, 0x2; IADD.X R5, RZ, R7; LDG.E R0, [R4];
        SUST.D.1D_BUFFER.IGN [R40], R0, 0x8; EXIT";
    let mut kernel = Kernel::new(source, &[[0, 0], halves(OTHER)].concat()).with_texture(
        "buffer",
        [8, 1, 1],
        1,
        "r32uint",
        &[0; 8],
    );
    let words: Vec<u32> = (10..18).collect();
    kernel.capture.add_memory(OTHER, &words, None);
    kernel.finish().expect("texture1", &words);
    let loaded = "the memory whose address is at byte 0x8 from the pointer at byte 0x0 of constant buffer 0";
    assert!(origins(&kernel.translate().unwrap()).contains(&loaded.into()));
}

#[test]
fn generic_addresses_reach_global_shared_and_local_memory() {
    let source = "SHL R6, R40, 0x2; IADD R4.CC, R42, R6; IADD.X R5, RZ, R43; LD.E R0, [R4];
        IADD32I R4, R6, 0xfe000000; MOV R5, RZ; ST.E [R4], R0; LDS R1, [R6];
        STL [0x8], R40; MOV32I R4, 0xff000000; LD.E R2, [R4+0x8];
        ISETP.NE.AND P0, PT, RZ, RZ, PT; LD R3, [R6], P0";
    let kernel = Kernel::new(source, &(20..28).collect::<Vec<_>>());
    kernel.expect(|n| [20 + n, 20 + n, n, 20 + n]);
    assert!(mentions(&kernel.translate_bare(&[]), "generic addresses"));
}

#[test]
fn atomics_do_what_the_hardware_does_with_each_type() {
    // The operation, what memory holds, the operand, and what is left.
    let cases: [(&str, u32, u32, u32); 10] = [
        ("INC", 7, 7, 0),
        ("DEC", 0, 9, 9),
        ("INC.S32", 7, 255, 7),
        ("MIN.S32", 7, -3_i32 as u32, -3_i32 as u32),
        ("EXCH", 1, 2, 2),
        ("ADD.F32.FTZ.RN", 3f32.to_bits(), 1f32.to_bits(), 4f32.to_bits()),
        ("MAX.F32.FTZ.RN", 1f32.to_bits(), 3f32.to_bits(), 1f32.to_bits()),
        ("ADD.F16x2.FTZ.RN", 0x4200_3c00, 0x4700_4400, 0x4900_4500),
        ("MIN.F16x2.FTZ.RN", 0x4200_3c00, 0xc000_4400, 0xc000_3c00),
        ("MAX.F16x2.FTZ.RN", 0x4200_3c00, 0xc000_4400, 0x4200_4400),
    ];
    let lines = cases.iter().enumerate().map(|(index, (name, _, operand, _))| {
        format!("MOV32I R4, {operand:#x}; @P0 ATOM.E.{name} R5, [R42+{:#x}], R4; ", 4 * index)
    });
    let source =
        format!("ISETP.EQ.AND P0, PT, R40, RZ, PT; {}MEMBAR.GL; CCTL.IVALL", lines.collect::<String>());
    Kernel::new(&source, &cases.map(|case| case.1)).finish().expect("input", &cases.map(|case| case.3));
}

#[test]
fn compare_and_store_tells_whether_it_stored() {
    let source = "SHL R6, R40, 0x2; STS [R6], R40; MOV R4, 0x3; MOV R5, 0x63; ATOMS.CAST R0, [R6], R4, R5; LDS R1, [R6];
        RED.E.ADD [R42], R0";
    let kernel = Kernel::new(source, &[THREADS]);
    kernel.expect(|n| if n == 3 { [1, 99, 0, 0] } else { [0, n, 0, 0] });
    kernel.finish().expect("input", &[THREADS + 1]);
}

#[test]
fn shared_memory_has_signed_and_unsigned_parts_of_words() {
    let source =
        "SHL R6, R40, 0x2; IADD32I R4, R40, 0x80f0; STS [R6], RZ; STS.U16 [R6+0x2], R4; STS.U8 [R6+0x1], R4;
        LDS.S8 R0, [R6+0x1]; LDS.U8 R1, [R6+0x3]; LDS.S16 R2, [R6+0x2]; LDS.U16 R3, [R6]";
    Kernel::new(source, &[0])
        .expect(|thread| [0xffff_fff0 + thread, 0x80, 0xffff_80f0 + thread, (0xf0 + thread) << 8]);
}
