//! Gives a program the names that its container has, and makes names from files safe to use.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderlift_input::{Names, ResourcePlace};
use shaderlift_ir::origin::Origin;
use shaderlift_ir::{Member, Program, Stage};

const MAX_IDENTIFIER: usize = 64;

/// Names the resources, and the inputs and outputs. Unless the shader `is_alone`, its varyings have moved, and
/// have the names that the front end gave them.
pub(crate) fn apply(names: &Names, program: &mut Program, is_alone: bool) {
    let interface = &mut program.interface;
    interface.input_names = by_location(if is_alone { &names.inputs } else { &interface.input_names });
    let keeps_outputs = is_alone || program.stage == Stage::Fragment;
    interface.output_names =
        by_location(if keeps_outputs { &names.outputs } else { &interface.output_names });
    if names.resources.is_empty() {
        return;
    }
    let by_place: HashMap<_, _> = names.resources.iter().rev().map(|named| (&named.place, named)).collect();
    let mut taken = Identifiers(interface.resources.iter().map(|resource| resource.name.clone()).collect());
    for resource in &mut interface.resources {
        let Some(origin) = &resource.origin else { continue };
        let Some(place) = place_of(origin) else { continue };
        let Some(named) = by_place.get(&place) else { continue };
        // One handle names both a texture and its sampler.
        let shares_handle =
            matches!((origin, place), (Origin::Sampler { .. }, ResourcePlace::InConstants { .. }));
        let suffix = if shares_handle { "_sampler" } else { "" };
        taken.0.remove(&resource.name);
        resource.name = taken.add(&format!("{}{suffix}", named.name));
        let mut own = Identifiers::default();
        let member = |member: &Member| Member { name: own.add(&member.name), ..member.clone() };
        resource.members = named.members.iter().map(member).collect();
        resource.members.sort_by_key(|member| member.offset);
    }
}

fn by_location(names: &BTreeMap<u8, String>) -> BTreeMap<u8, String> {
    let mut taken = Identifiers::default();
    names.iter().map(|(&location, name)| (location, taken.add(name))).collect()
}

fn place_of(origin: &Origin) -> Option<ResourcePlace> {
    let source = match origin {
        Origin::ConstantBuffer { slot, .. } => return Some(ResourcePlace::ConstantBuffer(*slot)),
        Origin::Buffer { descriptor, .. }
        | Origin::Image { descriptor, .. }
        | Origin::Sampler { descriptor } => descriptor,
        Origin::Pointer { pointer, .. } => pointer,
        _ => return None,
    };
    let place = source.place.as_ref()?;
    match (place.constant_buffer, &place.offsets[..]) {
        (Some(slot), &[offset]) => Some(ResourcePlace::InConstants { slot, offset: offset as u32 }),
        (Some(_), _) => None,
        (None, offsets) => Some(ResourcePlace::UserData { word: place.user_data, offsets: offsets.to_vec() }),
    }
}

/// The identifiers of one scope.
#[derive(Default)]
struct Identifiers(BTreeSet<String>);

impl Identifiers {
    /// A new one that is like `name`: its runs of ASCII letters and digits, joined by single underscores.
    fn add(&mut self, name: &str) -> String {
        let runs = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
        let mut identifier = runs.collect::<Vec<_>>().join("_");
        identifier.truncate(MAX_IDENTIFIER);
        identifier.truncate(identifier.trim_end_matches('_').len());
        if !identifier.starts_with(|letter: char| letter.is_ascii_alphabetic())
            || identifier.starts_with("gl_")
        {
            identifier.insert(0, 'n');
        }
        while self.0.contains(&identifier) {
            identifier = format!("{identifier}_{}", self.0.len());
        }
        self.0.insert(identifier.clone());
        identifier
    }
}

/// An entry's name as a relative path with no way out of its folder, and no step that Windows refuses.
#[cfg(feature = "containers")]
pub(crate) fn path(name: &str) -> String {
    const MAX_STEP_BYTES: usize = 120;
    let step = |step: &str| {
        let is_kept = |letter: char| letter.is_alphanumeric() || "._-+=,@() ".contains(letter);
        let step: String = step.chars().map(|letter| if is_kept(letter) { letter } else { '_' }).collect();
        let step = step[..step.floor_char_boundary(MAX_STEP_BYTES)].trim_matches(['.', ' ']);
        let stem = step.split('.').next().unwrap_or(step).trim_end().to_ascii_lowercase();
        let device = stem.trim_end_matches(char::is_numeric);
        let is_device = ["aux", "com", "con", "lpt", "nul", "prn"].contains(&device);
        format!("{}{step}", if is_device || step.is_empty() { "_" } else { "" })
    };
    name.split(['/', '\\']).filter(|step| !step.is_empty()).map(step).collect::<Vec<_>>().join("/")
}
