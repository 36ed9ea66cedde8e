//! One thread that runs arithmetic by evaluating what each instruction lifts to.

use shaderlift_ir::{Op, Stage, Value, eval};
use shaderlift_maxwell::isa::Instruction;
use shaderlift_maxwell::lift::{Machine, Variable, lift_step};

pub const MACHINE: Machine = Machine { stage: Stage::Compute, texture_handle_slot: 0 };

pub struct Thread<'a> {
    /// By `Variable::number`, so the registers come first.
    pub variables: [u32; Variable::COUNT],
    /// What every constant buffer holds.
    constants: &'a [u32],
}

impl<'a> Thread<'a> {
    pub fn new(constants: &'a [u32]) -> Self {
        Self { variables: [0; Variable::COUNT], constants }
    }

    pub fn run(&mut self, instruction: &Instruction) {
        let step =
            lift_step(instruction, MACHINE).unwrap_or_else(|refusal| panic!("{instruction}: {refusal}"));
        let function = &step.function;
        let mut values = vec![0; function.value_count()];
        let read = |values: &[u64], value: Value| match function.op(value) {
            Op::Argument => self.variables[function.inst(value).aux() as usize].into(),
            _ => function.constant(value).unwrap_or(values[value.index()]),
        };
        for value in function.instructions() {
            let operands = function.operands(value);
            let bits =
                [0, 1, 2].map(|index| operands.get(index).map_or(0, |&operand| read(&values, operand)));
            values[value.index()] = match function.op(value) {
                Op::PendingRead => self.constants.get(bits[1] as usize / 4).map_or(0, |&word| word.into()),
                Op::Extract => bits[0],
                Op::Select => bits[if bits[0] != 0 { 1 } else { 2 }],
                op => eval::apply(op, function.ty(operands[0]), bits)
                    .unwrap_or_else(|| panic!("{instruction} needs {op:?}")),
            };
        }
        let writes: Vec<_> =
            step.writes.iter().map(|&(variable, value)| (variable, read(&values, value))).collect();
        for (variable, bits) in writes {
            self.variables[variable.number() as usize] = bits as u32;
        }
    }
}
