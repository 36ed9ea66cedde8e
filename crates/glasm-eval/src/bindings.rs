//! The job's resources, and what a caller binds after reading a program's `# bind` comments.

use std::collections::HashMap;

use shaderlift_job::{Binding, Job, Resource, Sampler, TextureView};

use crate::Result;
use crate::program::{Program, Space};

/// The contents of memory.
pub(crate) struct Device<'a> {
    pub job: &'a Job,
    pub buffers: Vec<Vec<u8>>,
    pub textures: Vec<Vec<u8>>,
    pub shared: Vec<u8>,
}

fn padded(data: &[u8], size: u64) -> Vec<u8> {
    let mut bytes = data.to_vec();
    bytes.resize(size as usize, 0);
    bytes
}

impl<'a> Device<'a> {
    pub fn new(job: &'a Job) -> Self {
        Device {
            job,
            buffers: job.buffers.iter().map(|buffer| padded(&buffer.data, buffer.size)).collect(),
            textures: job
                .textures
                .iter()
                .map(|texture| padded(&texture.data, texture.total_bytes()))
                .collect(),
            shared: Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub texture: usize,
    pub view: TextureView,
    pub sampler: Option<Sampler>,
}

#[derive(Default)]
pub(crate) struct Bound {
    pub buffers: Vec<(Space, usize)>,
    pub textures: HashMap<u32, Unit>,
    pub images: HashMap<u32, Unit>,
    /// The x of each local parameter, by its binding's name.
    pub locals: HashMap<String, u32>,
}

impl Bound {
    pub fn new(program: &Program, bindings: &[Binding], device: &Device) -> Result<Self> {
        let mut bound = Bound::default();
        for line in program.comments.iter().filter_map(|comment| comment.strip_prefix("bind ")) {
            bound.add(line, bindings, device).ok_or_else(|| format!("the pass has nothing for `{line}`"))?;
        }
        Ok(bound)
    }

    /// Whether two stages would overwrite one another's bindings. Only parameters belong to a stage.
    pub fn collides_with(&self, other: &Self) -> bool {
        let is_taken = |space: Space| {
            matches!(space, Space::Storage(_)) && other.buffers.iter().any(|bound| bound.0 == space)
        };
        self.buffers.iter().any(|bound| is_taken(bound.0))
            || self.textures.keys().any(|unit| other.textures.contains_key(unit))
            || self.images.keys().any(|unit| other.images.contains_key(unit))
    }

    fn add(&mut self, line: &str, bindings: &[Binding], device: &Device) -> Option<()> {
        let (name, rest) = line.split_once('[')?;
        let (point, rest) = rest.split_once("] ")?;
        let point: u32 = point.parse().ok()?;
        let find = |word: &str| {
            let is_named = |binding: &&Binding| format!("{}:{}", binding.group, binding.binding) == word;
            bindings.iter().find(is_named).map(|binding| binding.resource)
        };
        let words: Vec<&str> = rest.split(' ').collect();
        let local = format!("program.local[{point}]");
        match (name, words[0], find(words[usize::from(name == "local")])?) {
            ("buffer", _, Resource::UniformBuffer { buffer }) => {
                self.buffers.push((Space::Parameter(point), buffer))
            }
            ("storage", _, Resource::StorageBuffer { buffer, .. }) => {
                self.buffers.push((Space::Storage(point), buffer))
            }
            ("local", "words", Resource::StorageBuffer { buffer, .. }) => {
                self.locals.insert(local, (device.buffers[buffer].len() / 4) as u32);
            }
            ("local", "levels", Resource::Texture { view, .. }) => {
                self.locals.insert(local, view.levels);
            }
            ("image", _, Resource::StorageTexture { texture, view, .. }) => {
                self.images.insert(point, Unit { texture, view, sampler: None });
            }
            ("texture", _, Resource::Texture { texture, view, .. }) => {
                let sampler = match words.get(1).map(|word| find(word)) {
                    None => None,
                    Some(Some(Resource::Sampler { sampler })) => Some(device.job.samplers[sampler]),
                    Some(_) => return None,
                };
                self.textures.insert(point, Unit { texture, view, sampler });
            }
            _ => return None,
        }
        Some(())
    }
}
