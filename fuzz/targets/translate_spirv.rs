//! A stranger's SPIR-V, in binary or as text, to every output.

#![no_main]

use shaderlift::{Format, Isa, Options, Target};
use shaderlift_fuzz::{Request, check_refusal, is_thorough, spirv_val, target};

target!(check);

fn check(data: &[u8]) {
    let Some(Request { options, bundle, binds, .. }) = Request::new(data, Isa::Spirv) else { return };
    let input = bundle.input(0);
    let translate = |options: &Options| shaderlift::translate(input, options).inspect_err(check_refusal).ok();
    if translate(&options).is_some() && binds {
        drop(shaderlift::prepare(input, &options).inspect_err(check_refusal));
    }
    // The translator is no validator, but it must not spoil a module that was valid.
    let mut portable = Options::default();
    (portable.to, portable.target, portable.isa) = (Format::Spv, Some(Target::Webgpu), Some(Isa::Spirv));
    if is_thorough()
        && let Some(rewritten) = translate(&portable)
        && let Some(original) = translate(&Options::default())
        && spirv_val(&original.modules[0].code).is_ok()
    {
        spirv_val(&rewritten.modules[0].code).unwrap_or_else(|complaint| panic!("{complaint}"));
    }
}
