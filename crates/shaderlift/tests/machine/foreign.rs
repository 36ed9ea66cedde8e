//! A stranger's SPIR-V, executed: what naga would mistranslate or reject gives in Chromium what the
//! untouched module gives on Vulkan.

use std::fmt::Write;
use std::process::Command;

use shaderlift::job::Code;
use shaderlift::{Format, Input, Options, Run};

use crate::harness::{Runner, bytes, pipe, words};

const THREADS: usize = 64;
/// As floats, two are NaNs and one is infinite. None is a denormal, which a host may flush.
const EDGES: [u32; 8] =
    [0, 0x1000_0001, 0x1000_0007, 0x7fff_ffff, 0x8100_0001, 0xffff_fff9, 0x7f80_0000, 0xc0a0_0000];

/// Each gives `%r`, a word, from the words `%x`, `%y` and `%odd`, the same bits as signed (`%sx`) and
/// as floats (`%fx`), and `%small`, which is below 16. `%r` and `%t` become names of the case's own.
const CASES: &[&str] = &[
    "%r = OpShiftRightArithmetic %uint %x %small",
    "%t = OpShiftRightLogical %int %sx %small %r = OpBitcast %uint %t",
    "%r = OpSDiv %uint %x %odd",
    "%t = OpBitwiseAnd %uint %x %uint_max %r = OpSRem %uint %t %positive",
    "%t = OpSMod %int %sx %sodd %r = OpBitcast %uint %t",
    "%r = OpSNegate %uint %x",
    "%r = OpExtInst %uint %glsl SMin %x %y",
    "%r = OpExtInst %uint %glsl SMax %x %y",
    "%r = OpExtInst %uint %glsl SAbs %x",
    "%r = OpExtInst %uint %glsl SClamp %x %minus_nine %small",
    "%r = OpExtInst %uint %glsl FindSMsb %x",
    "%t = OpExtInst %int %glsl UMin %sx %sodd %r = OpBitcast %uint %t",
    "%t = OpExtInst %int %glsl FindUMsb %sx %r = OpBitcast %uint %t",
    "%r = OpBitFieldSExtract %uint %x %small %u3",
    "%t = OpConvertSToF %float %x %r = OpBitcast %uint %t",
    "%t = OpConvertUToF %float %sx %r = OpBitcast %uint %t",
    "%t = OpConvertUToF %float %small %t1 = OpFNegate %float %t %r = OpConvertFToS %uint %t1",
    "%t = OpULessThan %bool %sx %sodd %r = OpSelect %uint %t %u1 %u0",
    "%t = OpFUnordLessThan %bool %fx %fy %r = OpSelect %uint %t %u1 %u0",
    "%t = OpFUnordGreaterThanEqual %bool %fx %fy %r = OpSelect %uint %t %u1 %u0",
    "%t = OpFUnordEqual %bool %fx %fy %r = OpSelect %uint %t %u1 %u0",
    "%t = OpFUnordNotEqual %bool %fx %fy %r = OpSelect %uint %t %u1 %u0",
    "%t = OpFOrdNotEqual %bool %fx %fy %r = OpSelect %uint %t %u1 %u0",
    "%t = OpIsNan %bool %fx %r = OpSelect %uint %t %u1 %u0",
    "%t = OpIsInf %bool %fx %r = OpSelect %uint %t %u1 %u0",
    "%t = OpExtInst %float %glsl NMin %fx %f2 %r = OpBitcast %uint %t",
    "%t = OpExtInst %float %glsl NClamp %fx %f2 %f9 %r = OpBitcast %uint %t",
    "%r = OpBitcast %uint %minus_zero",
    "%r = OpBitcast %uint %infinity",
    "%t = OpFDiv %float %f2 %f0 %r = OpBitcast %uint %t",
    "%r = OpShiftLeftLogical %uint %minus_nine %u3",
    "%t = OpIAddCarry %pair %x %y %r = OpCompositeExtract %uint %t 1",
    "%t = OpISubBorrow %pair %x %y %r = OpCompositeExtract %uint %t 1",
    "%t = OpUMulExtended %pair %x %y %r = OpCompositeExtract %uint %t 1",
    "%t = OpSMulExtended %pair %x %y %r = OpCompositeExtract %uint %t 1",
    "%t = OpCompositeConstruct %pair %x %y %t1 = OpCopyLogical %other %t %r = OpCompositeExtract %uint %t1 1",
    "%t = OpImageFetch %v4 %picture %corner Lod|ConstOffset %u0 %offset %t1 = OpCompositeExtract %float %t 0
        %t2 = OpFMul %float %t1 %f9 %r = OpConvertFToU %uint %t2",
    "%t = OpAtomicCompareExchange %uint %own %u1 %u0 %u0 %y %x %r = OpAtomicLoad %uint %own %u1 %u0",
    "%t = OpAtomicSMin %uint %shared %u1 %u0 %x OpMemoryBarrier %u1 %buffers OpControlBarrier %u2 %u2 %u0
        %r = OpAtomicLoad %uint %shared %u1 %u0",
];

fn module() -> String {
    let (mut constants, mut cases) = (String::new(), String::new());
    for (number, case) in CASES.iter().enumerate() {
        writeln!(constants, "%row{number} = OpConstant %uint {}", (number + 3) * THREADS).unwrap();
        let code = case.replace("%t", &format!("%t{number}_")).replace("%r ", &format!("%r{number} "));
        let place = format!(
            "%index{number} = OpIAdd %uint %row{number} %id %place{number} = OpAccessChain %word %data %u0 %index{number}"
        );
        writeln!(cases, "{code} {place} OpStore %place{number} %r{number}").unwrap();
    }
    format!(
        r#"OpCapability Shader OpCapability SignedZeroInfNanPreserve %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main" %index %data %texture
        OpExecutionMode %main LocalSize {THREADS} 1 1 OpExecutionMode %main SignedZeroInfNanPreserve 32
        OpName %data "data" OpDecorate %index BuiltIn LocalInvocationIndex OpDecorate %words ArrayStride 4
        OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0 OpDecorate %texture DescriptorSet 0 OpDecorate %texture Binding 1
        %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool %uint = OpTypeInt 32 0
        %int = OpTypeInt 32 1 %float = OpTypeFloat 32 %v4 = OpTypeVector %float 4 %i2 = OpTypeVector %int 2
        %pair = OpTypeStruct %uint %uint %words = OpTypeRuntimeArray %uint %block = OpTypeStruct %words
        %other = OpTypeStruct %uint %uint %image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %p_image = OpTypePointer UniformConstant %image %texture = OpVariable %p_image UniformConstant
        %p_block = OpTypePointer StorageBuffer %block %data = OpVariable %p_block StorageBuffer
        %p_index = OpTypePointer Input %uint %index = OpVariable %p_index Input %word = OpTypePointer StorageBuffer %uint
        %u0 = OpConstant %uint 0 %u1 = OpConstant %uint 1 %u2 = OpConstant %uint 2 %u3 = OpConstant %uint 3
        %u15 = OpConstant %uint 15 %u64 = OpConstant %uint 64 %u128 = OpConstant %uint 128 %buffers = OpConstant %uint 72
        %uint_max = OpConstant %uint 0x7fffffff %minus_nine = OpConstant %uint 0xfffffff7 %five = OpConstant %int 5
        %f0 = OpConstant %float 0 %f2 = OpConstant %float 2 %f9 = OpConstant %float 99
        %minus_zero = OpConstant %float -0.0 %infinity = OpConstant %float 0x1p+128
        %corner = OpConstantComposite %i2 %five %five %offset = OpConstantComposite %i2 %five %five {constants}
        %main = OpFunction %void None %signature %start = OpLabel %id = OpLoad %uint %index
        %own = OpAccessChain %word %data %u0 %id %x = OpAtomicLoad %uint %own %u1 %u0
        %second = OpIAdd %uint %id %u64 %p_y = OpAccessChain %word %data %u0 %second %y = OpLoad %uint %p_y
        %shared = OpAccessChain %word %data %u0 %u128 %picture = OpLoad %image %texture
        %odd = OpBitwiseOr %uint %y %u1 %small = OpBitwiseAnd %uint %y %u15 %positive = OpBitwiseAnd %uint %odd %uint_max
        %sx = OpBitcast %int %x %sodd = OpBitcast %int %odd %fx = OpBitcast %float %x %fy = OpBitcast %float %y
        {cases} OpReturn OpFunctionEnd"#
    )
}

fn prepare(bytes: &[u8], to: Format) -> Run {
    let mut options = Options::default();
    (options.to, options.loop_limit) = (to, Some(100));
    shaderlift::prepare(Input::new(bytes), &options).unwrap_or_else(|error| panic!("{error}"))
}

fn assemble(text: &str) -> Vec<u8> {
    let output = pipe(Command::new("spirv-as").args(["-", "-o", "-"]), text.as_bytes());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn rewritten_operations_keep_their_meaning() {
    let original = assemble(&module());
    let operand = |at: usize| if at < THREADS { EDGES[at % 8] } else { EDGES[at / 8 % 8] };
    let operands: Vec<u32> = (0..2 * THREADS).map(operand).collect();
    let run = |runner: Runner, to, replacement: Option<&[u8]>| {
        let mut run = prepare(&original, to);
        run.job.buffers[0].data = bytes(&operands);
        if let Some(module) = replacement {
            run.job.modules[0].code = Code::Spirv(words(module));
        }
        runner.execute(&run).unwrap().remove("data").unwrap()
    };
    let wanted = run(Runner::Vulkan, Format::Spv, Some(&original));
    for (runner, to) in [(Runner::Vulkan, Format::Spv), (Runner::Chromium, Format::Wgsl)] {
        let got = run(runner, to, None);
        let rows = CASES.iter().zip(got.chunks(THREADS).zip(wanted.chunks(THREADS)).skip(3));
        let wrong: Vec<_> = rows.filter(|(_, (got, wanted))| got != wanted).collect();
        assert!(wrong.is_empty(), "{runner:?}: {wrong:x?}");
    }
}

/// As an emulator writes it: a combined sampler, a demotion before a derivative, and an endless loop.
const FRAGMENT: &str = r#"OpCapability Shader OpCapability DemoteToHelperInvocation OpCapability Int8
    OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %uv %color %albedo
    OpExecutionMode %main OriginUpperLeft OpDecorate %uv Location 0 OpDecorate %color Location 0
    OpDecorate %albedo DescriptorSet 0 OpDecorate %albedo Binding 0
    %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool %unused = OpTypeInt 8 0
    %float = OpTypeFloat 32 %v2 = OpTypeVector %float 2 %v4 = OpTypeVector %float 4 %half = OpConstant %float 0.5
    %image = OpTypeImage %float 2D 0 0 0 1 Unknown %both = OpTypeSampledImage %image
    %p1 = OpTypePointer UniformConstant %both %albedo = OpVariable %p1 UniformConstant
    %p2 = OpTypePointer Input %v2 %uv = OpVariable %p2 Input %p3 = OpTypePointer Output %v4 %color = OpVariable %p3 Output
    %main = OpFunction %void None %signature %start = OpLabel %at = OpLoad %v2 %uv %v = OpCompositeExtract %float %at 1
    %is_high = OpFOrdLessThan %bool %v %half OpSelectionMerge %rest None OpBranchConditional %is_high %kill %rest
    %kill = OpLabel OpDemoteToHelperInvocation OpBranch %rest
    %rest = OpLabel %texture = OpLoad %both %albedo %texel = OpImageSampleImplicitLod %v4 %texture %at
    OpStore %color %texel OpBranch %head %head = OpLabel OpLoopMerge %out %next None OpBranch %next
    %next = OpLabel OpBranch %head %out = OpLabel OpReturn OpFunctionEnd"#;

#[test]
fn an_emulators_fragment_shader_draws_the_same_in_a_browser() {
    let run = |runner: Runner, to| {
        runner.execute(&prepare(FRAGMENT.as_bytes(), to)).unwrap().remove("color0").unwrap()
    };
    let (native, browser) = (run(Runner::Vulkan, Format::Spv), run(Runner::Chromium, Format::Wgsl));
    let (top, bottom) = browser.split_at(browser.len() / 2);
    assert!(top.iter().all(|&word| word == 0) && bottom.chunks(4).all(|pixel| pixel[3] == 1f32.to_bits()));
    assert!(native.iter().zip(&browser).all(|(&x, &y)| (f32::from_bits(x) - f32::from_bits(y)).abs() < 1e-3));
}
