//! The words that a name must not be, in any dialect, so that names are the same in all.

use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};

/// GLSL's keywords and reserved words, but for families of types, and its functions that are printed.
const GLSL: &str = "active asm atomic_uint attribute buffer cast centroid class coherent common demote do double enum \
    extern external filter fixed flat float goto half highp in inline inout input int interface invariant layout long \
    lowp main mediump namespace noinline noperspective out output partition patch precise precision public readonly \
    resource restrict sample samplerShadow shared short sizeof smooth static subroutine superp template this typedef uint \
    uniform union unsigned using varying void volatile writeonly defined barrier bitCount bitfieldExtract bitfieldReverse dFdx dFdy \
    dFdxCoarse dFdxFine dFdyCoarse dFdyFine equal findLSB findMSB floatBitsToInt floatBitsToUint greaterThan \
    greaterThanEqual helperInvocationEXT imageLoad imageSize imageStore intBitsToFloat inversesqrt isnan lessThan \
    lessThanEqual mod notEqual not packDouble2x32 packUint2x32 roundEven texelFetch texture textureGatherOffset textureGrad \
    textureGradOffset textureLod textureLodOffset textureOffset textureQueryLevels textureSamples textureSize \
    uintBitsToFloat unpackDouble2x32 unpackUint2x32 packHalf2x16 unpackHalf2x16 VULKAN";

/// Names that the printer declares, and beginnings that it or a language keeps for itself.
const OWN: &str = "Outputs discarded vote vote_any";
const PREFIXES: &str =
    "gl_ GL_ webgl_ load_ store_ atomic_ fetch_ subgroup imageAtomic atomicComp memoryBarrier padding_";

fn is_glsl_type(name: &str) -> bool {
    let shapes = ["1D", "2D", "3D", "Cube", "Buffer"];
    let is_in_family = |name: &str| {
        let after = |stems: &[&str]| stems.iter().find_map(|stem| name.strip_prefix(stem));
        after(&["vec", "mat"]).is_some_and(|size| size.starts_with(['2', '3', '4']) && size.len() <= 3)
            || after(&["sampler", "image", "texture"])
                .is_some_and(|rest| shapes.iter().any(|shape| rest.starts_with(shape)))
            || name.starts_with("subpassInput")
    };
    let prefixes = ["", "i", "u", "b", "d", "f", "h", "i64", "u64"];
    name.ends_with("64_t") || prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix)).any(is_in_family)
}

/// An identifier that is like `text`, and that no dialect keeps for itself.
pub(crate) fn identifier(text: &str) -> String {
    const MAX_LENGTH: usize = 96;
    let runs = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    let mut name = runs.collect::<Vec<_>>().join("_");
    name.truncate(MAX_LENGTH);
    name.truncate(name.trim_end_matches('_').len());
    let is_reserved = || {
        RESERVED_SET.contains(&name)
            || BUILTIN_IDENTIFIER_SET.contains(&name)
            || GLSL.split(' ').chain(OWN.split(' ')).any(|word| word == name)
            || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
            || is_glsl_type(&name)
            || crate::helpers::is_in_library(name.trim_end_matches(['2', '3', '4']))
            || crate::helpers::is_in_library(&name)
    };
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) || is_reserved() {
        name.insert_str(0, if name.is_empty() { "unnamed" } else { "my_" });
    }
    name
}
