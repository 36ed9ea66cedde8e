//! Numbers resources for the languages that have no groups.

use naga::{GlobalVariable, Handle, Module, ResourceBinding};
use shaderlift_ir::{Code, Diagnostic};

use super::Slot;

pub(super) fn slot(binding: ResourceBinding) -> Slot {
    (binding.group, binding.binding)
}

/// The bound variables, in the order of their groups and numbers.
pub(super) fn resources(module: &Module) -> Vec<(Handle<GlobalVariable>, ResourceBinding)> {
    let bound = module.global_variables.iter().filter_map(|(handle, global)| Some((handle, global.binding?)));
    let mut resources: Vec<_> = bound.collect();
    resources.sort_by_key(|resource| resource.1);
    resources
}

/// A number below `count` for each of `bindings`, which share one range of numbers.
pub(super) fn number(
    bindings: &[ResourceBinding],
    pinned: &[Slot],
    taken: &[u32],
    (count, what): (u8, &str),
) -> Result<Vec<u8>, Diagnostic> {
    let own = |binding: &ResourceBinding| pinned.contains(&slot(*binding)).then_some(binding.binding);
    let mut kept: Vec<u32> = bindings.iter().filter_map(own).collect();
    kept.sort_unstable();
    if let Some(pair) = kept.windows(2).find(|pair| pair[0] == pair[1]) {
        let message = format!("two {what} have the number {}, and this language has no groups", pair[0]);
        return Err(Diagnostic::error(Code::InvalidOption, message).help("give each a number of its own"));
    }
    let mut free = (0..u32::from(count)).filter(|number| !kept.contains(number) && !taken.contains(number));
    let choose = |binding| match own(binding).or_else(|| free.next()) {
        Some(number) if number < count.into() => Ok(number as u8),
        _ => Err(Diagnostic::error(
            Code::UnsupportedByTarget,
            format!("this language numbers {what} below {count}"),
        )
        .help("choose another format, or lower numbers")),
    };
    bindings.iter().map(choose).collect()
}
