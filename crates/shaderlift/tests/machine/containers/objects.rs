//! Code objects of PAL and HSA, as LLVM writes them.

use serde_json::{Value, json};
use shaderlift::{Basis, Input, Options};

use super::{Captured, assert_same_facts, assert_same_outputs, data, fact, fixture, refusal, translate};
use crate::harness::{Capture, Kernel, Runner, object};

fn unit_of(shader: Captured) -> &'static str {
    let has =
        |unit: &&str| shader.register(&format!("SPI_SHADER_PGM_RSRC1_{}", unit.to_uppercase())).is_some();
    ["hs", "gs", "vs", "ps"].into_iter().find(has).unwrap_or("cs")
}

/// `pipeline` is JSON, which is also YAML. Its keys that are numbers lose their quotes.
fn pal(cpu: &str, shaders: &[Captured], version: u32, pipeline: &Value) -> Vec<u8> {
    let function = |&shader: &Captured| {
        let name = format!("_amdgpu_{}_main", unit_of(shader));
        format!(".p2align 8\n.type {name},@function\n{name}:\n{}.size {name},.-{name}\n", data(shader.code))
    };
    let metadata = json!({"amdpal.pipelines": [pipeline], "amdpal.version": [version, 0]}).to_string();
    let metadata = metadata.replace("\"<", "").replace(">\"", "").replace(':', ": ");
    let code: String = shaders.iter().map(function).collect();
    object(
        "amdgcn--amdpal",
        cpu,
        &format!("{code}.amdgpu_pal_metadata\n{metadata}\n.end_amdgpu_pal_metadata\n"),
    )
}

/// A capture's pipeline with metadata 2, which has registers by number.
pub fn with_registers(cpu: &str, capture: &Capture) -> Vec<u8> {
    let (shaders, mut pipeline) = (Captured::all(capture), json!({}));
    for &shader in &shaders {
        let stage = json!({".wavefront_size": shader.register("wave_size")});
        pipeline[".hardware_stages"][format!(".{}", unit_of(shader))] = stage;
        for [number, value] in shader.registers() {
            pipeline[".registers"][format!("<{number}>")] = json!(value);
        }
    }
    pal(cpu, &shaders, 2, &pipeline)
}

#[test]
fn a_pipeline_with_registers_is_its_capture_s() {
    for name in [
        "shared-reverse.aco22-w64",
        "table-constant.aco-w32",
        "textured.llvm-w32-legacy",
        "triangle.aco-w64-cull",
    ] {
        let capture = fixture("rdna2", name);
        let file = with_registers("gfx1030", &capture);
        assert_same_facts(Input::new(&file), &capture);
        assert_same_outputs(Input::new(&file), &capture);
    }
}

#[test]
fn every_stage_translates_with_its_pipeline_s_registers() {
    for name in [
        "geometry-wireframe.aco-w32",
        "geometry-instanced.aco-w64-legacy",
        "tessellation-flat.aco-w32",
        "mesh-fan.aco-w32",
    ] {
        let capture = fixture("rdna2", name);
        let file = with_registers("gfx1030", &capture);
        assert_same_facts(Input::new(&file), &capture);
        for module in translate(Input::new(&file)).modules {
            crate::harness::validate(&module.code.to_bytes()).unwrap();
        }
    }
}

/// A stage as metadata 3 describes it.
fn stage_fields(shader: Captured, [rsrc1, rsrc2]: [&str; 2]) -> Value {
    json!({
        ".wavefront_size": shader.register("wave_size"),
        ".float_mode": shader.register(rsrc1).unwrap() >> 12 & 0xff,
        ".user_sgprs": shader.register(rsrc2).unwrap() >> 1 & 31,
    })
}

pub fn compute_with_fields(capture: &Capture) -> Vec<u8> {
    let shader = Captured::all(capture)[0];
    let mut stage = stage_fields(shader, ["COMPUTE_PGM_RSRC1", "COMPUTE_PGM_RSRC2"]);
    stage[".threadgroup_dimensions"] =
        json!(["X", "Y", "Z"].map(|axis| shader.register(&format!("COMPUTE_NUM_THREAD_{axis}"))));
    let [x, y, z, size] =
        [7, 8, 9, 10].map(|bit| shader.register("COMPUTE_PGM_RSRC2").unwrap() >> bit & 1 != 0);
    let enables = json!({".tgid_x_en": x, ".tgid_y_en": y, ".tgid_z_en": z, ".tg_size_en": size});
    pal("gfx1030", &[shader], 3, &json!({".hardware_stages": {".cs": stage}, ".compute_registers": enables}))
}

#[test]
fn a_pipeline_with_named_fields_is_its_capture_s() {
    let compute = fixture("rdna2", "invocation-ids.aco-w64");
    let draw = fixture("rdna2", "triangle.aco-w32");
    let shaders = Captured::all(&draw);
    let pipeline = json!({
        ".hardware_stages": {
            ".gs": stage_fields(shaders[0], ["SPI_SHADER_PGM_RSRC1_GS", "SPI_SHADER_PGM_RSRC2_GS"]),
            ".ps": stage_fields(shaders[1], ["SPI_SHADER_PGM_RSRC1_PS", "SPI_SHADER_PGM_RSRC2_PS"]),
        },
        ".graphics_registers": {
            ".vgt_shader_stages_en": {".es_stage_en": 2, ".primgen_en": true, ".primgen_passthru_en": true},
            ".pa_cl_vs_out_cntl": {".vs_out_misc_vec_ena": false},
            ".spi_ps_input_addr": {".persp_center_ena": true},
            ".spi_ps_input_cntl": [{".offset": 0}],
            ".spi_shader_col_format": {".col_0_export_format": 9},
            ".db_shader_control": {".depth_before_shader": false},
        },
    });
    for (file, capture) in
        [(compute_with_fields(&compute), &compute), (pal("gfx1030", &shaders, 3, &pipeline), &draw)]
    {
        assert_same_facts(Input::new(&file), capture);
        assert_same_outputs(Input::new(&file), capture);
    }
}

#[test]
fn a_table_near_the_code_has_a_place() {
    let source = "_amdgpu_cs_main:\ns_getpc_b64 s[4:5]\ns_mov_b32 s4, s2\ns_load_dwordx4 s[4:7], s[4:5], 32
        buffer_store_dword v0, off, s[4:7], 0\ns_endpgm";
    let translation = translate(Input::new(&object("amdgcn--amdpal", "gfx1030", source)));
    let place = &serde_json::to_value(&translation.bindings[0].origin).unwrap()["descriptor"]["place"];
    assert_eq!(*place, json!({"userData": 2, "high": null, "nearCode": true, "offsets": [32]}));
}

#[test]
fn each_gpu_is_read_or_refused_by_its_name() {
    let file = |cpu| object("amdgcn--amdpal", cpu, "_amdgpu_cs_main:\ns_endpgm");
    for (cpu, chip) in
        [("gfx1010", "gfx1010"), ("gfx1013", "gfx1013"), ("gfx1031", "gfx1030"), ("gfx1036", "gfx1030")]
    {
        assert_eq!(fact(&translate(Input::new(&file(cpu))), 0, "chip"), (chip, Basis::Given));
    }
    for cpu in ["gfx700", "gfx803", "gfx90c", "gfx90a", "gfx942", "gfx1100", "gfx1103", "gfx1151", "gfx1201"]
    {
        let message = refusal(Input::new(&file(cpu)));
        assert!(
            message.contains("foreign-input") && message.contains(&format!("code for {cpu},")),
            "{message}"
        );
    }
}

#[test]
fn a_linked_kernel_is_its_capture_s() {
    for name in ["opencl-calls.clang-w32", "opencl-dpp.clang-w32", "opencl-flat.clang-w64"] {
        let capture = fixture("rdna2", name);
        assert_same_facts(Input::new(&capture.files["kernel.elf"]), &capture);
        assert_same_outputs(Input::new(&capture.files["kernel.elf"]), &capture);
    }
}

/// Two kernels that are not linked yet. Each stores a word for each thread through its one argument:
/// `direct` adds an entry of a table to the thread's number, and `calling` has a function before it do so twice.
pub fn unlinked_kernels(table: &str) -> Vec<u8> {
    let address = |pair: u32, symbol: &str, kind: &str| {
        let high = pair + 1;
        format!(
            "s_getpc_b64 s[{pair}:{high}]\ns_add_u32 s{pair}, s{pair}, {symbol}@{kind}@lo+4
            s_addc_u32 s{high}, s{high}, {symbol}@{kind}@hi+12\n"
        )
    };
    let add = address(4, table, "rel32")
        + "s_load_dword s4, s[4:5], 4\ns_waitcnt lgkmcnt(0)\nv_add_nc_u32 v1, s4, v1\n";
    let calls = address(6, "add", "gotpcrel32")
        + "s_load_dwordx2 s[6:7], s[6:7], 0\n"
        + &"s_swappc_b64 s[30:31], s[6:7]\n".repeat(2);
    let mut source = format!(".text\n.globl add\n.type add,@function\nadd:\n{add}s_setpc_b64 s[30:31]\n");
    let mut described = Vec::new();
    for (name, body) in [("direct", &add), ("calling", &calls)] {
        source += &format!(
            ".text\n.p2align 8\n.globl {name}\n.type {name},@function\n{name}:\nv_mov_b32 v1, v0\n{body}
            s_load_dwordx2 s[0:1], s[0:1], 0\nv_lshlrev_b32 v0, 2, v0\nglobal_store_dword v0, v1, s[0:1]\ns_endpgm
            .size {name},.-{name}\n.rodata\n.p2align 6\n.amdhsa_kernel {name}\n.amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_next_free_vgpr 2\n.amdhsa_next_free_sgpr 32\n.end_amdhsa_kernel\n"
        );
        described.push(json!({
            ".name": name, ".symbol": format!("{name}.kd"), ".reqd_workgroup_size": [32, 1, 1],
            ".args": [{".name": "sums", ".offset": 0, ".size": 8, ".value_kind": "global_buffer"}],
            ".kernarg_segment_size": 8, ".kernarg_segment_align": 8, ".group_segment_fixed_size": 0,
            ".private_segment_fixed_size": 0, ".wavefront_size": 32, ".sgpr_count": 32, ".vgpr_count": 2,
            ".max_flat_workgroup_size": 32,
        }));
    }
    let metadata =
        json!({"amdhsa.version": [1, 2], "amdhsa.kernels": described}).to_string().replace(':', ": ");
    source += &format!("table:\n.long 7, 100\n.amdgpu_metadata\n{metadata}\n.end_amdgpu_metadata\n");
    object("amdgcn-amd-amdhsa", "gfx1030", &source)
}

#[test]
fn each_kernel_reaches_its_functions_and_constants_through_relocations() {
    let entries = shaderlift::open(Input::new(&unlinked_kernels("table"))).entries;
    assert_eq!(entries.iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["direct", "calling"]);
    for (entry, added) in entries.iter().zip([100, 200]) {
        let run = shaderlift::prepare(Input::new(&entry.bytes), &Options::default()).unwrap();
        assert_eq!(fact(&run.translation, 0, "workgroup-size"), ("32,1,1", Basis::Given));
        assert_eq!(Runner::Vulkan.execute(&run).unwrap()["sums"][..32], Vec::from_iter(added..added + 32));
    }
    let damaged = shaderlift::open(Input::new(&unlinked_kernels("elsewhere"))).damaged;
    assert!(damaged[0].diagnostic.message.contains("`elsewhere`, which is not in the file"), "{damaged:?}");
}

#[test]
fn clamping_of_binary16_overflow_is_reported() {
    let warns = |source: &str, mode: u32| {
        let translation = Kernel { mode, ..Kernel::giving_v1(source) }.capture().with_input(translate);
        translation.diagnostics.iter().any(|warning| warning.message.contains("binary16 overflow"))
    };
    let (usual, clamping) = (0x2c_0000, 0x42c_0000);
    assert!(warns("v_mul_f16 v1, v0, v0", clamping));
    assert!(warns("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1; v_mul_f16 v1, v0, v0", usual));
    assert!(!warns("v_mul_f16 v1, v0, v0", usual) && !warns("v_mul_f32 v1, v0, v0", clamping));
}
