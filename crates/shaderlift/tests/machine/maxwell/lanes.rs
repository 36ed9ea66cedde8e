//! What a thread knows of its place in the warp.

use super::kernel::Kernel;

#[test]
fn the_lane_masks_split_the_warp_at_this_thread() {
    let source = "S2R R0, SR_EQMASK; S2R R1, SR_LEMASK; S2R R2, SR_GTMASK; S2R R3, SR_GEMASK";
    Kernel::new(source, &[0]).expect(|thread| [1 << thread, (2 << thread) - 1, !1 << thread, !0 << thread]);
}
