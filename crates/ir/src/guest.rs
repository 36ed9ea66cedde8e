//! What is known of the machine that a shader ran on: its user data and its memory.

/// Guest addresses have 48 bits; the rest are ignored.
pub const ADDRESS_MASK: u64 = (1 << 48) - 1;

/// Joins the halves of an address.
pub fn address(low: u32, high: u32) -> u64 {
    (u64::from(low) | u64::from(high) << 32) & ADDRESS_MASK
}

/// A range of guest memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region<'a> {
    pub address: u64,
    pub size: u64,
    /// The first bytes. The rest are zeros.
    pub data: &'a [u8],
    /// The capture's file that it comes from.
    pub file: Option<&'a str>,
}

impl Region<'_> {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.size)
    }
}

/// The state that one shader starts with. The default knows nothing, as for a bare dump.
#[derive(Clone, Debug, Default)]
pub struct Guest<'a> {
    /// By the number that [`Op::UserData`](crate::Op::UserData) gives.
    pub user_data: Vec<Option<u32>>,
    pub code_address: Option<u64>,
    /// The address and the size of the buffer in each slot, where the machine has such slots.
    pub constant_buffers: Vec<Option<(u64, u32)>>,
    regions: Vec<Region<'a>>,
}

impl<'a> Guest<'a> {
    /// Where regions overlap, the one that starts first is cut short.
    pub fn new(user_data: Vec<Option<u32>>, code_address: Option<u64>, mut regions: Vec<Region<'a>>) -> Self {
        regions.retain(|region| region.size != 0);
        regions.sort_by_key(|region| region.address);
        let mut next = u64::MAX;
        for region in regions.iter_mut().rev() {
            region.size = region.size.min(next - region.address);
            region.data = &region.data[..region.size.min(region.data.len() as u64) as usize];
            next = region.address;
        }
        regions.retain(|region| region.size != 0);
        Guest { user_data, code_address, constant_buffers: Vec::new(), regions }
    }

    /// In the order of their addresses.
    pub fn regions(&self) -> &[Region<'a>] {
        &self.regions
    }

    /// The regions that hold any of the `size` bytes at `address`.
    pub fn regions_in(&self, address: u64, size: u64) -> &[Region<'a>] {
        let rest = &self.regions[self.regions.partition_point(|region| region.end() <= address)..];
        let end = address.saturating_add(size);
        &rest[..rest.partition_point(|region| size != 0 && region.address < end)]
    }

    /// How many bytes follow `address` without a gap, up to `limit`.
    pub fn extent(&self, address: u64, limit: u64) -> u64 {
        let mut end = address;
        for region in self.regions_in(address, limit) {
            if region.address > end {
                break;
            }
            end = region.end();
        }
        (end - address).min(limit)
    }

    /// Fills `bytes` from `address` on, and leaves those that no region's data covers.
    pub fn read(&self, address: u64, bytes: &mut [u8]) {
        for region in self.regions_in(address, bytes.len() as u64) {
            let skipped = address.saturating_sub(region.address).min(region.data.len() as u64);
            let source = &region.data[skipped as usize..];
            let target = &mut bytes[region.address.saturating_sub(address) as usize..];
            let length = source.len().min(target.len());
            target[..length].copy_from_slice(&source[..length]);
        }
    }

    /// The word at `address`, if it is in memory.
    pub fn word(&self, address: u64) -> Option<u32> {
        let last = self.regions.partition_point(|region| region.address <= address).checked_sub(1)?;
        let start = usize::try_from(address - self.regions[last].address).ok();
        if let Some(&bytes) = start.and_then(|start| self.regions[last].data.get(start..)?.first_chunk()) {
            return Some(u32::from_le_bytes(bytes));
        }
        let mut bytes = [0; 4];
        self.read(address, &mut bytes);
        (self.extent(address, 4) == 4).then_some(u32::from_le_bytes(bytes))
    }
}
