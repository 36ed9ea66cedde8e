//! Runs hand-written jobs, so that the runner is checked apart from the translator.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use shaderlift_gpu::{Error, Gpu};
use shaderlift_job::*;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().expect("`npm test` provides lavapipe"));

fn assemble(source: &str) -> Module {
    let mut assembler = Command::new("spirv-as")
        .args(["--target-env", "vulkan1.1", "-o", "-", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("`npm test` puts spirv-as on PATH");
    assembler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success());
    let words = output.stdout.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    Module { label: "test".into(), code: Code::Spirv(words), entry_point: "main".into(), subgroup_size: None }
}

/// Triples the first word of a buffer in group 1.
fn tripler(local_size: u32) -> Module {
    assemble(&format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize {local_size} 1 1
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %buffer DescriptorSet 1
        OpDecorate %buffer Binding 2
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %three = OpConstant %uint 3
        %block = OpTypeStruct %uint
        %to_block = OpTypePointer StorageBuffer %block
        %to_uint = OpTypePointer StorageBuffer %uint
        %buffer = OpVariable %to_block StorageBuffer
        %main = OpFunction %void None %function
        %entry = OpLabel
        %word = OpAccessChain %to_uint %buffer %zero
        %old = OpLoad %uint %word
        %new = OpIMul %uint %old %three
        OpStore %word %new
        OpReturn
        OpFunctionEnd"#
    ))
}

fn tripling(module: Module, passes: usize) -> Job {
    let mut job = Job::default();
    let module = job.add_module(module);
    let buffer = job.add_buffer(Buffer { label: "words".into(), size: 8, data: vec![5] });
    let resource = Resource::StorageBuffer { buffer, writable: true };
    let bindings = vec![Binding { group: 1, binding: 2, visibility: Visibility::Compute, resource }];
    job.passes = vec![Pass::Compute(ComputePass { module, bindings, workgroups: [1; 3] }); passes];
    job.add_readback(Readback::Buffer { buffer });
    job
}

#[test]
fn later_passes_see_earlier_writes() {
    assert_eq!(GPU.run(&tripling(tripler(1), 3)).unwrap(), [[135, 0, 0, 0, 0, 0, 0, 0]]);
}

#[test]
fn every_level_and_layer_of_every_format_comes_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut job = Job::default();
    for &format in TextureFormat::ALL {
        for dimension in [TextureDimension::D2, TextureDimension::D3] {
            let is_plain_color = format.block_edge() == 1 && format.kind() != TexelKind::Depth;
            if dimension == TextureDimension::D3 && !is_plain_color {
                continue;
            }
            let plain = Texture::plain(format.name(), format, [1, 1]);
            let mut texture = Texture { dimension, size: [12, 8, 5], levels: 3, ..plain };
            // Bytes below 0x3f keep a float depth between 0 and 1.
            texture.data = (0..texture.total_bytes()).map(|_| random.u8(1..0x3f)).collect();
            let texture = job.add_texture(texture);
            job.add_readback(Readback::Texture { texture });
        }
    }
    for (texture, bytes) in job.textures.iter().zip(GPU.run(&job).unwrap()) {
        assert!(texture.data == bytes, "{} as {:?}", texture.label, texture.dimension);
    }
}

#[test]
fn what_the_device_cannot_do_is_refused() {
    let refusal = |job: Job| match GPU.run(&job) {
        Err(Error::Unsupported(reason)) => reason,
        other => panic!("{other:?}"),
    };
    assert!(refusal(tripling(tripler(1 << 20), 1)).contains("workgroup"));
    assert!(refusal(tripling(Module { subgroup_size: Some(256), ..tripler(1) }, 1)).contains("256 lanes"));
    assert!(
        refusal(tripling(Module { code: Code::Text(String::new()), ..tripler(1) }, 1)).contains("SPIR-V")
    );
    let mut job = Job::default();
    job.add_texture(Texture::plain("wide", TextureFormat::R8Unorm, [1 << 24, 1]));
    assert!(refusal(job).contains("`wide`"));
}

#[test]
fn an_inconsistent_job_never_reaches_the_driver() {
    let damages: [fn(&mut Job); 5] = [
        |job| job.version = 0,
        |job| job.modules.clear(),
        |job| job.buffers[0].data = vec![0; 12],
        |job| job.readbacks.push(Readback::Texture { texture: 0 }),
        |job| job.textures.push(Texture { levels: 3, ..Texture::plain("", TextureFormat::R8Unorm, [2, 2]) }),
    ];
    for damage in damages {
        let mut job = tripling(tripler(1), 1);
        damage(&mut job);
        assert!(matches!(GPU.run(&job), Err(Error::Invalid(_))));
    }
}
