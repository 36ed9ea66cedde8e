//! Shrinks a program for as long as it keeps its fault.

use crate::Program;

pub fn reduce(mut program: Program, mut is_faulty: impl FnMut(&Program) -> bool) -> Program {
    let mut adopt = |program: &mut Program, edit: &dyn Fn(&mut Program)| {
        let mut smaller = program.clone();
        edit(&mut smaller);
        is_faulty(&smaller).then(|| *program = smaller).is_some()
    };
    if program.groups > 1 {
        adopt(&mut program, &|program| program.groups = 1);
    }
    loop {
        let before = program.lines.len();
        // The first line and the last stay.
        let mut length = before.saturating_sub(2).div_ceil(2);
        while length > 0 {
            let mut start = 1;
            while start + length < program.lines.len() {
                if !adopt(&mut program, &|program| drop(program.lines.drain(start..start + length))) {
                    start += length.div_ceil(4);
                }
            }
            length = if length > 6 { length / 2 } else { length - 1 };
        }
        if program.lines.len() == before {
            return program;
        }
    }
}
