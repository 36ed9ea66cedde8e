//! Names everything: by the caller's choice, by the container's, or by what a value is for.

mod roles;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::Interface;

use crate::keywords::identifier;
use crate::layout::Layout;
use crate::ports::{Place, Port, Ports};
use crate::source::Source;
use crate::{Dialect, helpers};
use roles::Roles;

/// The counters of `for` loops, from the outermost in.
const COUNTERS: [&str; 5] = ["i", "j", "k", "m", "n"];
#[derive(Default)]
pub(crate) struct Names {
    pub resources: Vec<String>,
    /// The struct or the block of each resource.
    pub blocks: Vec<String>,
    pub members: Vec<Vec<String>>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub locals: Vec<String>,
    /// The names that the caller can replace, as they would be without that, and as they are.
    generated: Vec<(String, String)>,
}

#[derive(Default)]
struct Scope {
    taken: FxHashSet<String>,
    /// How often each name has been wanted in vain.
    clashes: FxHashMap<String, u32>,
}

impl Scope {
    fn new(taken: impl Iterator<Item = String>) -> Self {
        Scope { taken: taken.collect(), ..Self::default() }
    }

    /// Takes an identifier, or one like it that is free.
    fn take(&mut self, name: String) -> String {
        let mut candidate = name.clone();
        while !self.taken.insert(candidate.clone()) {
            let count = self.clashes.entry(name.clone()).or_insert(1);
            *count += 1;
            candidate = format!("{name}_{count}");
        }
        candidate
    }
}

/// A resource must not be hidden inside the functions that access it.
fn resource_identifier(text: &str) -> String {
    let name = identifier(text);
    if helpers::LOCALS.contains(&name.as_str()) { format!("my_{name}") } else { name }
}

pub(crate) fn generate(
    interface: &Interface,
    ports: &Ports,
    layouts: &[Layout],
    source: &Source,
    dialect: Dialect,
) -> Names {
    let mut scope = Scope::new(COUNTERS.into_iter().map(String::from));
    let roles = Roles::find(source, interface, layouts, ports);
    let mut names = Names::default();
    for (resource, layout) in interface.resources.iter().zip(layouts) {
        names.resources.push(scope.take(resource_identifier(&resource.name)));
        let mut own = Scope::default();
        names.members.push(layout.members.iter().map(|member| own.take(identifier(&member.name))).collect());
    }
    names.outputs = ports.outputs.iter().map(|port| scope.take(identifier(&port.name))).collect();
    for (port, &is_uv) in ports.inputs.iter().zip(&roles.is_uv) {
        let has_role =
            is_uv && !port.is_named && dialect != Dialect::GlslEs && matches!(port.place, Place::Varying(_));
        let is_only = roles.is_uv.iter().filter(|&&is_uv| is_uv).count() == 1;
        let role = if is_only { "uv".into() } else { port.name.replace("attribute", "uv") };
        names.inputs.push(scope.take(identifier(if has_role { &role } else { &port.name })));
    }
    names.locals = roles.name_locals(&mut scope);
    names
}

impl Names {
    /// The generated names of what is in the text.
    pub fn replaceable(self, text: &str) -> Vec<String> {
        let words: FxHashSet<&str> =
            text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect();
        self.generated
            .into_iter()
            .filter(|(_, name)| words.contains(name.as_str()))
            .map(|(generated, _)| generated)
            .collect()
    }

    /// Puts in the caller's names, each under the generated one, or under that after the module's name and a dot.
    pub fn rename(
        &mut self,
        wanted: &BTreeMap<String, String>,
        module: &str,
        ports: &Ports,
        dialect: Dialect,
    ) {
        let lookup = |name: &str| {
            wanted
                .get(&format!("{module}.{name}"))
                .or_else(|| wanted.get(name))
                .filter(|name| !name.is_empty())
        };
        for (resource, members) in self.resources.iter().zip(&mut self.members) {
            let mut scope = Scope::new(members.iter().cloned());
            for member in members {
                let generated = format!("{resource}.{member}");
                if let Some(name) = lookup(&generated).filter(|name| *name != member) {
                    *member = scope.take(identifier(name));
                }
                self.generated.push((generated, member.clone()));
            }
        }
        let is_free = |port: &&Port| dialect == Dialect::Wgsl || !matches!(port.place, Place::Builtin { .. });
        let stage =
            ports.inputs.iter().zip(&mut self.inputs).chain(ports.outputs.iter().zip(&mut self.outputs));
        let stage = stage.filter(|(port, _)| is_free(port)).map(|(_, name)| name);
        let resources = self.resources.len();
        let mut all: Vec<&mut String> =
            self.resources.iter_mut().chain(stage).chain(&mut self.locals).collect();
        let kept = all.iter().filter(|name| lookup(name).is_none());
        let (mut scope, mut given) = (Scope::new(kept.map(|name| name.to_string())), FxHashMap::default());
        for (index, name) in all.iter_mut().enumerate().filter(|(_, name)| !name.is_empty()) {
            let make = if index < resources { resource_identifier } else { identifier };
            let new = given.entry(name.to_string()).or_insert_with(|| {
                let new = lookup(name).map_or_else(|| name.to_string(), |wanted| scope.take(make(wanted)));
                self.generated.push((name.to_string(), new.clone()));
                new
            });
            name.clone_from(new);
        }
        let capitalize = |name: &String| name[..1].to_ascii_uppercase() + &name[1..];
        self.blocks = self.resources.iter().map(|name| scope.take(identifier(&capitalize(name)))).collect();
    }
}
