//! Where a binding comes from in the guest, and what that comes to for one dispatch or draw.

use std::fmt;

use serde::Serialize;
use shaderlift_ir::recipe::Recipe;
use shaderlift_ir::{guest, origin};

/// Where the guest keeps a resource. It prints as words, and serialises as the data that
/// `docs/resources.md` describes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Origin(pub(crate) origin::Origin);

/// The state that a guest shader starts with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Guest<'a> {
    /// The words that the driver passes in registers.
    pub user_data: &'a [u32],
    /// The address of the shader's entry point.
    pub code_address: Option<u64>,
    /// For Maxwell, the address and the size of the constant buffer in each slot.
    pub constant_buffers: &'a [Option<(u64, u32)>],
    /// Pieces of memory, each with its address.
    pub memory: Vec<(u64, &'a [u8])>,
}

/// What to bind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contents {
    /// A buffer that holds this range of guest memory.
    Memory {
        /// The first byte's address.
        address: u64,
        /// The number of bytes.
        size: u64,
    },
    /// A buffer that holds these words, and then zeros.
    Words(Vec<u32>),
    /// The image or sampler that this guest descriptor describes, or this Maxwell handle names.
    Descriptor(Vec<u32>),
}

impl Origin {
    /// Follows the shader's way from user data to the resource.
    ///
    /// There is no answer if `guest` lacks a word on the way, or if the resource is a heap, its
    /// table, or a buffer with no guest address.
    pub fn locate(&self, guest: &Guest) -> Option<Contents> {
        let region = |&(address, data): &(u64, _)| guest::Region {
            address,
            size: <[u8]>::len(data) as u64,
            data,
            file: None,
        };
        let user_data = guest.user_data.iter().copied().map(Some).collect();
        let constant_buffers = guest.constant_buffers.to_vec();
        let mut guest =
            guest::Guest::new(user_data, guest.code_address, guest.memory.iter().map(region).collect());
        guest.constant_buffers = constant_buffers;
        let words = |recipe: &Recipe| recipe.evaluate(&guest).into_iter().collect::<Option<_>>();
        match &self.0 {
            origin::Origin::Image { descriptor, .. } | origin::Origin::Sampler { descriptor } => {
                words(&descriptor.words).map(Contents::Descriptor)
            }
            origin::Origin::Parameters { values } => words(values).map(Contents::Words),
            other => {
                other.range()?.evaluate(&guest).map(|(address, size)| Contents::Memory { address, size })
            }
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
