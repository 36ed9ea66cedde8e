//! The guest's memory, as a capture records it.

use shaderlift_ir::Diagnostic;

use crate::malformed;

/// The most memory that a capture may describe.
pub const MAX_MEMORY_BYTES: u64 = 512 << 20;

/// A run of guest memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub address: u64,
    pub bytes: Vec<u8>,
    /// The file that it starts from. Without one it starts as zeros.
    pub file: Option<String>,
    /// The name under which its final bytes are a result.
    pub output: Option<String>,
}

impl Region {
    /// The address after its last byte.
    pub fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
}

/// Regions that do not overlap, in the order of their addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GuestMemory {
    regions: Vec<Region>,
}

impl GuestMemory {
    /// Addresses have 48 bits. Lookups ignore the rest, as the hardware does.
    pub const ADDRESS_MASK: u64 = (1 << 48) - 1;

    pub fn new(mut regions: Vec<Region>) -> Result<Self, Diagnostic> {
        let fits = |region: &&Region| {
            region.address.saturating_add(region.bytes.len() as u64) <= Self::ADDRESS_MASK + 1
        };
        if let Some(region) = regions.iter().find(|region| !fits(region)) {
            return Err(malformed(format!("the memory at {:#x} reaches past 48 bits", region.address)));
        }
        regions.sort_by_key(|region| (region.address, region.bytes.len()));
        if let Some(pair) = regions.windows(2).find(|pair| pair[0].end() > pair[1].address) {
            let message =
                format!("the memory at {:#x} overlaps that at {:#x}", pair[0].address, pair[1].address);
            return Err(malformed(message).help("record each byte once"));
        }
        Ok(GuestMemory { regions })
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The index of the region that holds an address, and the address's offset in it.
    pub fn locate(&self, address: u64) -> Option<(usize, usize)> {
        let address = address & Self::ADDRESS_MASK;
        let index = self.regions.partition_point(|region| region.address <= address).checked_sub(1)?;
        let region = &self.regions[index];
        (address < region.end()).then(|| (index, (address - region.address) as usize))
    }

    /// The bytes from an address to the end of its region.
    pub fn tail(&self, address: u64) -> Option<&[u8]> {
        self.locate(address).map(|(index, offset)| &self.regions[index].bytes[offset..])
    }

    /// The same, to be changed.
    pub fn tail_mut(&mut self, address: u64) -> Option<&mut [u8]> {
        self.locate(address).map(|(index, offset)| &mut self.regions[index].bytes[offset..])
    }

    /// Bytes that lie in one region.
    pub fn bytes(&self, address: u64, length: usize) -> Option<&[u8]> {
        self.tail(address)?.get(..length)
    }

    pub fn word(&self, address: u64) -> Option<u32> {
        self.tail(address)?.first_chunk().copied().map(u32::from_le_bytes)
    }
}
