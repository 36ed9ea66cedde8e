//! Finds the shuffles that read a lane which was found in a ballot, as a broadcast of the first does.

use shaderlift_ir::{Class, Function, Op, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    #[default]
    Other,
    Ballot,
    /// The number of a bit of a ballot.
    Voter,
}

/// In ascending order. A lane that is alone can find only itself, so each gives its own value.
pub(super) fn find_reads_of_voters(function: &Function) -> Vec<Value> {
    if !function.has_any(&[Op::Shuffle]) {
        return Vec::new();
    }
    let mut origins = vec![Origin::Other; function.value_count()];
    let mut found = Vec::new();
    for &value in function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)) {
        let operands = function.operands(value);
        let inherited = operands.iter().map(|operand| origins[operand.index()]).max().unwrap_or_default();
        origins[value.index()] = match function.op(value) {
            Op::Ballot => Origin::Ballot,
            Op::FindLsb | Op::FindMsb if inherited == Origin::Ballot => Origin::Voter,
            Op::Shuffle => {
                found.extend((origins[operands[1].index()] == Origin::Voter).then_some(value));
                Origin::Other
            }
            Op::Phi | Op::ReadFirst => inherited,
            op if op.class() == Class::Pure => inherited,
            _ => Origin::Other,
        };
    }
    found.sort_unstable();
    found
}
