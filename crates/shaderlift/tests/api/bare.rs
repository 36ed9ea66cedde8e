//! Bare dumps: the fixtures' code with no capture and no name.

use shaderlift::job::{self, Job};
use shaderlift::{Basis, BindingKind, Contents, Format, Guest, Input, Stage, Target, Translation};

use crate::fixture::{Fixture, GPU, check_each, validate, with};

const PLAIN_STAGES: [(&str, Stage); 3] =
    [("compute.bin", Stage::Compute), ("vertex.bin", Stage::Vertex), ("fragment.bin", Stage::Fragment)];

fn translate(dump: &[u8]) -> Result<Translation, String> {
    shaderlift::translate(Input::new(dump), &with(|_| {})).map_err(|error| error.to_string())
}

#[test]
fn every_dump_translates_to_valid_code_of_its_stage() {
    check_each(&Fixture::all(), |fixture| {
        for (file, stage) in PLAIN_STAGES {
            let Some(dump) = fixture.files.get(file) else { continue };
            let translation = translate(dump)?;
            assert_eq!(translation.shaders[0].stage, stage, "{}", fixture.name);
            assert!(translation.shaders[0].facts.iter().all(|fact| fact.basis != Basis::Given));
            validate(&translation)?;
            let wgsl = shaderlift::translate(Input::new(dump), &with(|options| options.to = Format::Wgsl));
            if let Err(error) = wgsl.map_err(|error| error.to_string())
                && !(fixture.needs_64_bits() && error.contains("error[unsupported-by-target]"))
            {
                return Err(error);
            }
        }
        Ok(())
    });
}

/// Builds a draw as an emulator would: from the guest's registers and memory, and the reflection.
fn draw_through_reflection(fixture: &Fixture) -> Result<Vec<u8>, String> {
    let capture = fixture.json("capture.json");
    let hex = |text: &serde_json::Value| u64::from_str_radix(text.as_str()?.strip_prefix("0x")?, 16).ok();
    let state = &capture["shaders"][1]["state"];
    let user_data: Vec<u32> = (0..)
        .map_while(|index| Some(hex(&state[format!("SPI_SHADER_USER_DATA_PS_{index}")])? as u32))
        .collect();
    let mut guest = Guest::default();
    guest.user_data = &user_data;
    guest.code_address = hex(&capture["shaders"][1]["address"]);
    for region in capture["memory"].as_array().unwrap() {
        guest
            .memory
            .push((hex(&region["address"]).unwrap(), &fixture.files[region["file"].as_str().unwrap()]));
    }

    let mut job = Job::default();
    let [vertex, fragment] =
        [translate(&fixture.files["vertex.bin"])?, translate(&fixture.files["fragment.bin"])?];
    let mut bindings = Vec::new();
    for binding in &fragment.bindings {
        let bytes = match binding.origin.locate(&guest) {
            Some(Contents::Memory { address, size }) => {
                let (start, bytes) = guest.memory.iter().filter(|region| region.0 <= address).max().unwrap();
                bytes[(address - start) as usize..][..size as usize].to_vec()
            }
            Some(Contents::Words(words)) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            other => return Err(format!("{}: {other:?}", binding.origin)),
        };
        let size = (bytes.len() as u64).max(binding.min_size.into());
        let buffer = job.add_buffer(job::Buffer { data: bytes, ..job::Buffer::zeroed(&binding.name, size) });
        let resource = match binding.kind {
            BindingKind::UniformBuffer => job::Resource::UniformBuffer { buffer },
            _ => job::Resource::StorageBuffer { buffer, writable: binding.writable },
        };
        let visibility = job::Visibility::Fragment;
        bindings.push(job::Binding { group: binding.group, binding: binding.binding, visibility, resource });
    }
    // The vertex shader's only input is its first vertex, which is 0.
    for binding in &vertex.bindings {
        let buffer = job.add_buffer(job::Buffer::zeroed(&binding.name, binding.min_size.into()));
        let (visibility, resource) = (job::Visibility::Vertex, job::Resource::UniformBuffer { buffer });
        bindings.push(job::Binding { group: binding.group, binding: binding.binding, visibility, resource });
    }
    let [vertex, fragment] = [&vertex.modules[0], &fragment.modules[0]].map(|module| {
        let code = job::Code::Spirv(module.code.words().unwrap().to_vec());
        let (label, entry_point) = (module.name.clone(), module.entry_point.clone());
        job.add_module(job::Module { label, code, entry_point, subgroup_size: None })
    });
    let size = serde_json::from_value(capture["draw"]["size"].clone()).unwrap();
    let texture = job.add_texture(job::Texture::plain("color0", job::TextureFormat::Rgba32Float, size));
    job.passes.push(job::Pass::Render(job::RenderPass {
        vertex,
        fragment: Some(fragment),
        bindings,
        topology: job::Topology::TriangleList,
        cull: job::Cull::None,
        front_face: job::FrontFace::Ccw,
        viewport: job::Viewport::covering(size),
        colors: vec![job::ColorTarget { texture, clear: Some([0.0; 4]), write_mask: 0xf }],
        depth: None,
        vertices: 3,
        instances: 1,
    }));
    job.add_readback(job::Readback::Texture { texture });
    Ok(GPU.run(&job).map_err(|error| error.to_string())?.remove(0))
}

#[test]
fn gallery_shaders_bound_through_the_reflection_give_their_pictures() {
    let mut gallery = Fixture::all();
    gallery.retain(|fixture| fixture.name.starts_with("gallery-"));
    assert_eq!(gallery.len(), 6);
    check_each(&gallery, |fixture| fixture.compare("color0", &draw_through_reflection(fixture)?));
}

#[test]
fn a_lone_pixel_shader_is_drawn_over_the_whole_target() {
    let fixture = Fixture::load("triangle.aco-w32");
    for (target, flips) in [(Target::Vulkan, false), (Target::Webgpu, true)] {
        let options = with(|options| options.target = Some(target));
        let run = shaderlift::prepare(Input::new(&fixture.files["fragment.bin"]), &options).unwrap();
        validate(&run.translation).unwrap();
        let picture = run.outputs[0].assemble(&GPU.run(&run.job).unwrap()).unwrap();
        let channels: Vec<f32> =
            picture.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        let extent = run.job.textures[0].size[0] as usize;
        // The shader copies its input, and a portable module is upside down on Vulkan.
        for (index, pixel) in channels.chunks(4).enumerate() {
            let [u, v] = [index % extent, index / extent].map(|place| (place as f32 + 0.5) / extent as f32);
            let v = if flips { 1.0 - v } else { v };
            assert!((pixel[0] - u).abs() < 1e-4 && (pixel[1] - v).abs() < 1e-4, "{index}: {pixel:?}");
        }
    }
}

#[test]
fn lone_compute_and_vertex_shaders_run_on_stand_ins() {
    for (name, file) in [("scale-floats.aco-w32", "compute.bin"), ("triangle.aco-w32", "vertex.bin")] {
        let run = shaderlift::prepare(Input::new(&Fixture::load(name).files[file]), &with(|_| {})).unwrap();
        assert!(run.stand_ins);
        validate(&run.translation).unwrap();
        let output = run.outputs[0].assemble(&GPU.run(&run.job).unwrap()).unwrap();
        assert!(output.iter().any(|&byte| byte != 0), "{name}");
    }
}

#[test]
fn a_fact_that_the_input_lacks_cannot_be_overruled() {
    let fixture = Fixture::load("triangle.aco-w32");
    let options = with(|options| _ = options.facts.insert("wavesize".into(), "32".into()));
    let error = shaderlift::translate(Input::new(&fixture.files["fragment.bin"]), &options).unwrap_err();
    assert_eq!(error.diagnostics.last().unwrap().code, "invalid-option");
}
