//! What a caller is told about bindings, above all for a bare dump.

use shaderlift::{Input, Options, Stage};

use super::*;
use crate::harness::{Assembler, validate};

fn bare(source: &str, facts: &[(&str, &str)]) -> Result<Translation, shaderlift::Error> {
    let code = Assembler::PS5.assemble(&format!("{source}; s_endpgm"));
    let mut options = Options::default();
    options.stage = Some(Stage::Compute);
    options.facts = facts.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let translation = shaderlift::translate(Input::new(&code), &options)?;
    validate(&translation.modules[0].code.to_bytes()).unwrap();
    Ok(translation)
}

fn mentions(translation: &Translation, text: &str) -> bool {
    translation.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(text))
}

#[test]
fn a_binding_says_where_its_descriptor_is() {
    let source = "s_load_dwordx2 s[8:9], s[2:3], 8; s_load_dwordx4 s[8:11], s[8:9], 0x20; s_buffer_load_dword s12, s[8:11], 4
        v_mov_b32 v1, s12; buffer_store_dword v1, v0, s[4:7], 0 offen";
    let bindings = bare(source, &[]).unwrap().bindings;
    let descriptions: Vec<&str> = bindings.iter().map(|binding| binding.description.as_str()).collect();
    assert_eq!(
        descriptions,
        [
            "the buffer whose descriptor is at byte 0x20 from the pointer at byte 0x8 from the pointer in user data 2",
            "the buffer whose descriptor is in user data 4",
        ]
    );
}

#[test]
fn addresses_and_constants_are_not_built_in() {
    let source = "s_load_dwordx4 s[16:19], s[8:9], 0; s_load_dword s20, s[8:9], 16
        buffer_load_dword v1, v62, s[16:19], 0 offen; v_add_nc_u32 v1, s20, v1";
    let [first, second] = [(0, 256, 1), (16, 128, 2)].map(|(offset, size, constant)| {
        let table = [&crate::harness::raw_buffer(DATA + offset, size)[..], &[constant]].concat();
        translated(&kernel(source, &table, &counting(64)), Target::Vulkan).modules.remove(0).code
    });
    assert_eq!(first, second);
}

#[test]
fn an_assumed_format_is_reported_and_can_be_overruled() {
    let source = "buffer_load_format_x v1, v0, s[0:3], 0 idxen; buffer_store_dword v1, v0, s[4:7], 0 idxen";
    let (assumed, given) = (bare(source, &[]).unwrap(), bare(source, &[("buffer0-format", "1")]).unwrap());
    assert!(mentions(&assumed, "32-bit components") && !mentions(&given, "32-bit components"));
    assert_ne!(assumed.modules[0].code, given.modules[0].code);
    assert!(bare(source, &[("buffer0-format", "999")]).is_err());
}

#[test]
fn the_size_of_lds_is_assumed_only_if_nothing_bounds_it() {
    let store = "ds_read_b32 v1, v2; buffer_store_dword v1, v0, s[0:3], 0 offen";
    assert!(!mentions(&bare(&format!("v_and_b32 v2, 60, v0; {store}"), &[]).unwrap(), "lds-bytes"));
    let guarded = format!("v_cmpx_gt_u32 2, v0; v_lshlrev_b32 v2, 12, v0; {store}");
    assert!(!mentions(&bare(&guarded, &[]).unwrap(), "lds-bytes"));
    assert!(mentions(&bare(&format!("v_mov_b32 v2, s4; {store}"), &[]).unwrap(), "lds-bytes"));
}

#[test]
fn an_image_from_nowhere_is_refused() {
    let source = "buffer_load_dword v1, v0, s[0:3], 0 offen; s_load_dwordx8 s[8:15], s[4:5], 0; v_readfirstlane_b32 s8, v1
        image_store v1, v0, s[8:15] dmask:1 dim:1D";
    assert!(bare(source, &[]).unwrap_err().to_string().contains("untraced-descriptor"));
}

#[test]
fn what_orders_workgroups_is_refused_by_name() {
    let error = bare("ds_gws_barrier v0 gds; ds_ordered_count v1, v0 gds; s_memtime s[0:1]", &[])
        .unwrap_err()
        .to_string();
    assert!(
        ["ds_gws_barrier", "ds_ordered_count", "s_memtime"].iter().all(|name| error.contains(name)),
        "{error}"
    );
}

#[test]
fn constants_near_the_code_are_named_by_their_distance() {
    let source = "s_getpc_b64 s[8:9]; s_add_u32 s8, s8, -68; s_addc_u32 s9, s9, -1
        global_load_dword v1, v0, s[8:9]; buffer_store_dword v1, v0, s[0:3], 0 offen";
    assert_eq!(
        bare(source, &[]).unwrap().bindings[0].description,
        "the memory whose address is that of the code minus 0x40"
    );
}

#[test]
fn the_first_descriptor_is_scratch_memory_if_there_is_a_scratch_offset() {
    let source = "s_add_u32 s0, s0, s8; s_addc_u32 s1, s1, 0; buffer_store_dword v0, off, s[0:3], 0 offset:4
        v_and_b32 v1, 4, v0; buffer_load_dword v1, v1, s[0:3], 0 offen; buffer_store_dword v1, v0, s[4:7], 0 offen";
    let translation = bare(source, &[("user-sgprs", "8"), ("system-sgprs", "scratch-offset")]).unwrap();
    assert_eq!(translation.bindings.len(), 1);
    assert!(mentions(&translation, "is scratch memory"));
}

#[test]
fn the_width_of_an_index_is_not_the_size_of_scratch_memory() {
    let source =
        "buffer_load_dword v1, v0, s[0:3], 0 offen; v_and_b32 v1, 0xfffc, v1; scratch_store_dword v1, v0, off
        scratch_load_dword v1, v1, off; buffer_store_dword v1, v0, s[0:3], 0 offen";
    assert!(mentions(&bare(source, &[]).unwrap(), "`scratch-bytes` is 4096"));
}
