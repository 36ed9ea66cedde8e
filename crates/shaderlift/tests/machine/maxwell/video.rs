//! The video instructions, which saturate to the width of the piece that they write.

use super::kernel::Kernel;

#[test]
fn an_unsigned_result_saturates_at_both_ends() {
    let source = "MOV R4, 0x3c; IMUL R5, R40, R4; MOV R6, 0x64; MOV32I R7, 0xffffff00;
        VADD.UD.U32.U32.SAT.MRG_8B0 R0, R5, -R6, RZ;
        VADD.UD.U32.U32.SAT R1, R5, R7, RZ;
        VSHL.UD.U32.U32.SAT.MRG_16H R2, R5, R40, RZ;
        VABSDIFF.U32.U32.SAT.MRG_8B2 R3, R6, R5, RZ";
    Kernel::new(source, &[0]).expect(|thread| {
        let value = 60 * thread;
        [
            value.saturating_sub(100).min(255),
            value.saturating_add(0xffff_ff00),
            (value << thread).min(0xffff) << 16,
            value.abs_diff(100).min(255) << 16,
        ]
    });
}

#[test]
fn a_signed_result_saturates_at_both_ends() {
    let source = "MOV R4, 0x3c; IMUL R5, R40, R4; MOV R6, 0xc8; MOV32I R7, 0x7fffff00; MOV32I R8, 0x7f00;
        VADD.S32.S32.SAT.MRG_8B0 R0, R5, -R6, RZ;
        VADD.S32.S32.SAT R1, R5, R7, RZ;
        VADD.S32.S32.SAT.MRG_16L R2, R5, R8, RZ";
    Kernel::new(source, &[0]).expect(|thread| {
        let value = 60 * thread as i32;
        let results = [
            (value - 200).clamp(-128, 127) & 255,
            value.saturating_add(0x7fff_ff00),
            (value + 0x7f00).min(0x7fff),
            0,
        ];
        results.map(i32::cast_unsigned)
    });
}
