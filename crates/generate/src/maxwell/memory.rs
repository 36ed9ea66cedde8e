//! Accesses and exchanges whose result does not depend on the order of warps.

use super::Generator;

impl Generator {
    pub(super) fn access_memory(&mut self) {
        let (x, y, guard) = (self.register(), self.register(), self.guard());
        let own = format!("[R32+{}]", 4 * self.script.random.u32(1..4));
        let size = self.script.pick(&["", "", ".U8", ".S16"]);
        let atomic = self.script.pick(&["ADD", "MIN", "MAX", "INC", "DEC", "XOR", "EXCH"]);
        let line = match self.script.random.u32(..7) {
            0 => format!("{guard}STG.E{size} {own}, {x}"),
            1 => format!("STG.E {own}, {x}; {guard}LDG.E{size} {y}, {own}"),
            2 => format!("{guard}ATOM.E.{atomic} {y}, {own}, {x}"),
            3 => format!("LOP.AND R8, {x}, 0x1c; {guard}LDC{size} {y}, c[0x1][R8]"),
            4 => format!("LOP.AND R8, {x}, 4; {guard}STL{size} [R8], {y}; LOP.AND R8, {y}, 4; LDL {x}, [R8]"),
            5 => format!("{guard}STS{size} [R30], {x}; LDS {y}, [R30]"),
            _ => format!("{guard}ATOMS.{atomic} {y}, [R30], {x}"),
        };
        self.script.emit(line);
    }

    pub(super) fn see_other_lanes(&mut self) {
        let (x, y, z, guard) = (self.register(), self.register(), self.register(), self.guard());
        let (result, choice) = (self.predicate(), self.script.pick(&["P0", "!P1", "P2", "PT", "PT"]));
        let vote = self.script.pick(&["ANY", "ALL", "EQ"]);
        let mode = self.script.pick(&["IDX", "UP", "DOWN", "BFLY"]);
        let lane = self.script.pick(&[z, "1", "2", "3", "8", "21"]);
        let bounds = self.script.pick(&["0x1f", "0", "0x1c03", "0x181f", "0x1000", "0x107"]);
        let line = match self.script.random.u32(..6) {
            0 => format!("{guard}VOTE.{vote} {result}, {choice}"),
            1 | 2 => format!("VOTE.{vote} R8, {result}, {choice}; IADD {x}, {x}, R8"),
            3 if self.depth == 0 => format!(
                "STS [R30], {x}; BAR.SYNC 0; IADD R8, -R30, {}; LDS {y}, [R8]; BAR.SYNC 0",
                4 * (self.threads - 1)
            ),
            // The lanes of a quad that run together need no barrier.
            4 if self.depth == 0 && self.threads.is_multiple_of(4) => {
                format!("STS [R30], {x}; LOP.AND R8, {z}, 12; LOP.XOR R8, R8, R30; LDS {y}, [R8]")
            }
            // What a lane reads from one that is not running is undefined, so the source is worked out too.
            _ => format!(
                "S2R R9, SR_LANEID; LOP.AND R10, {z}, 31; SHFL.{mode} {result}, R8, {x}, {index}, {bounds}; {source}; \
                 SEL R10, R10, R9, {result}; VOTE.ANY R11, PT, PT; SHR.U32 R11, R11, R10; LOP.AND.NZ P6, RZ, R11, 1; \
                 @P6 MOV {y}, R8",
                index = if lane == z { "R10" } else { lane },
                source = source_lane(mode, if lane == z { "R10" } else { lane }, bounds),
            ),
        };
        self.script.emit(line);
    }
}

/// Leaves in R10 the lane that a shuffle names, from this lane's number in R9.
fn source_lane(mode: &str, index: &str, bounds: &str) -> String {
    let segment = u32::from_str_radix(bounds.trim_start_matches("0x"), 16).unwrap_or(0) >> 8;
    match mode {
        "UP" => format!("MOV R10, {index}; IADD R10, R9, -R10"),
        "DOWN" => format!("IADD R10, R9, {index}"),
        "BFLY" => format!("LOP.XOR R10, R9, {index}"),
        _ => format!("MOV R10, {index}; LOP3.LUT R10, R9, {segment}, R10, 0xe2"),
    }
}
