//! Gives each resource one of OpenGL's binding points, and says which in comments.

use std::ops::Range;

use shaderlift_ir::{
    Capabilities, Diagnostic, ImageAccess, ImageOp, Op, Program, ResourceKind, Stage, Value,
};

use super::{lacks, write_line};

#[derive(Clone, Copy)]
enum Space {
    Buffer,
    Storage,
    Texture,
    Image,
    Local,
}

impl Space {
    /// Storage buffers, textures and images have one set of points for both stages of a draw.
    fn points(self, stage: Stage) -> Range<u32> {
        let limits = Capabilities::OPENGL;
        let (others, all) = match self {
            Self::Buffer => return 0..limits.uniform_buffers,
            Self::Local => return 0..256,
            Self::Storage => (limits.storage_buffers, 16),
            Self::Texture => (limits.textures, 32),
            Self::Image => (limits.storage_images, 8),
        };
        match stage {
            Stage::Vertex => others..all,
            Stage::Fragment => 0..others,
            _ => 0..all,
        }
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Buffer => ("buffer", "uniform buffers"),
            Self::Storage => ("storage", "storage buffers"),
            Self::Texture => ("texture", "pairs of a texture and a sampler"),
            Self::Image => ("image", "storage images"),
            Self::Local => ("local", "local parameters"),
        }
    }
}

/// A texture, its sampler and whether it compares. A unit has one of each.
type Pair = (u16, Option<u16>, bool);

fn pair(access: ImageAccess) -> Pair {
    let compares =
        matches!(access.op, ImageOp::Sample { compare: true, .. } | ImageOp::Gather { compare: true, .. });
    (access.image, access.sampler, compares)
}

#[derive(Default)]
pub(super) struct Bindings {
    pub comments: String,
    pub declarations: String,
    pub has_storage: bool,
    /// For each resource: an image's unit, or the byte where workgroup memory starts.
    pub places: Vec<u32>,
    /// For each resource, the local parameter that holds its length or its number of levels.
    pub locals: Vec<Option<u32>>,
    /// The byte of workgroup memory behind [`Op::GroupAny`].
    pub vote: u32,
    units: Vec<(Pair, u32)>,
    taken: [u32; 5],
}

impl Bindings {
    pub fn new(program: &Program, instructions: &[Value]) -> Result<Self, Diagnostic> {
        let Program { stage, function, interface } = program;
        let (mut this, mut shared_bytes, group) = (Self::default(), 0u32, interface.group);
        for (index, resource) in interface.resources.iter().enumerate() {
            let (name, mut place, mut local) = (&resource.name, 0, None);
            let mut take = |space, prefix| this.take(*stage, space, format_args!("{prefix}{group}:{index}"));
            let declaration = match resource.kind {
                ResourceKind::Uniform { .. } => {
                    format!(
                        "CBUFFER {name}_{index}[] = {{ program.buffer[{}] }};\n",
                        take(Space::Buffer, "")?
                    )
                }
                ResourceKind::Storage { .. } => {
                    let point = take(Space::Storage, "")?;
                    (local, this.has_storage) = (Some(take(Space::Local, "words ")?), true);
                    format!("STORAGE {name}_{index}[] = {{ program.storage[{point}] }};\n")
                }
                ResourceKind::Private { words } => format!("TEMP {name}_{index}[{}];\n", words.max(1)),
                ResourceKind::Shared { words } => {
                    // 64-bit atomics need the alignment.
                    place = shared_bytes;
                    shared_bytes = shared_bytes.saturating_add(words.div_ceil(2).saturating_mul(8));
                    String::new()
                }
                ResourceKind::StorageImage { .. } => {
                    place = take(Space::Image, "")?;
                    String::new()
                }
                ResourceKind::Texture { .. } | ResourceKind::Sampler { .. } => String::new(),
            };
            this.declarations += &declaration;
            this.places.push(place);
            this.locals.push(local);
        }
        this.vote = shared_bytes;
        for &value in instructions {
            let inst = function.inst(value);
            if inst.op == Op::GroupAny {
                shared_bytes = this.vote.saturating_add(4);
            } else if inst.op == Op::ImageRead {
                let added = this.add_read(program, interface.image_accesses[inst.aux() as usize]);
                added.map_err(|error| error.at(function.offset(value)))?;
            }
        }
        this.declare_shared(shared_bytes)?;
        Ok(this)
    }

    fn take(&mut self, stage: Stage, space: Space, what: std::fmt::Arguments) -> Result<u32, Diagnostic> {
        let (points, (name, plural)) = (space.points(stage), space.names());
        let point = points.start + self.taken[space as usize];
        if point >= points.end {
            return Err(lacks(format_args!(
                "room for more than {} {plural} in a {} program",
                points.len(),
                stage.name()
            )));
        }
        self.taken[space as usize] += 1;
        write_line(&mut self.comments, format_args!("# bind {name}[{point}] {what}"));
        Ok(point)
    }

    fn add_read(&mut self, program: &Program, access: ImageAccess) -> Result<(), Diagnostic> {
        let (stage, group, image) = (program.stage, program.interface.group, usize::from(access.image));
        let ResourceKind::Texture { multisampled, .. } = program.interface.resources[image].kind else {
            return Ok(());
        };
        if access.op == ImageOp::Levels && !multisampled {
            if self.locals[image].is_none() {
                self.locals[image] =
                    Some(self.take(stage, Space::Local, format_args!("levels {group}:{image}"))?);
            }
        } else if self.unit(access).is_none() {
            let sampler = access.sampler.map(|sampler| format!(" {group}:{sampler}")).unwrap_or_default();
            let unit = self.take(stage, Space::Texture, format_args!("{group}:{image}{sampler}"))?;
            self.units.push((pair(access), unit));
        }
        Ok(())
    }

    fn declare_shared(&mut self, bytes: u32) -> Result<(), Diagnostic> {
        let limit = Capabilities::OPENGL.shared_words * 4;
        if bytes > limit {
            return Err(lacks(format_args!("room for {bytes} bytes of workgroup memory, as it has {limit}")));
        }
        if bytes > 0 {
            let shared =
                format!("SHARED_MEMORY {bytes};\nSHARED shared_memory[] = {{ program.sharedmem }};\n");
            self.declarations.insert_str(0, &shared);
        }
        Ok(())
    }

    /// The texture unit of an access.
    pub fn unit(&self, access: ImageAccess) -> Option<u32> {
        self.units.iter().find(|unit| unit.0 == pair(access)).map(|unit| unit.1)
    }
}
