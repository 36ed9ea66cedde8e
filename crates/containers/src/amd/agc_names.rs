//! Reads the source's names from the `.metadata` section of a PS5 shader.
//!
//! The section is a tree. A node is the offset of its schema, the offsets of its next sibling and its
//! first child if the schema says that it has them, and a value for each field that the schema lists.
//! Numbers are LEB128. Names change no result, so whatever cannot be read is left out.

use std::collections::BTreeMap;

use shaderlift_ir::{Member, MemberLayout, SampleType};

const MAGIC: &[u8] = b"sl00";
/// The most nodes that are read, which also ends a cycle.
const MAX_NODES: usize = 1 << 14;
const MAX_FIELDS: usize = 64;
const MAX_NAME: usize = 255;

// Types of node.
const RESOURCES: u32 = 0x03;
const INPUT: u32 = 0x04;
const OUTPUT: u32 = 0x05;
const CONSTANT_BUFFER: u32 = 0x07;
const SAMPLER: u32 = 0x08;
const VECTOR: u32 = 0x13;
const MATRIX: u32 = 0x14;
const STRUCT: u32 = 0x15;
const READ_ONLY: u32 = 0x1a;

// Tags of fields.
const SLOT: u16 = 0x1b;
const NAME: u16 = 0x1e;
const SEMANTIC: u16 = 0x1f;
const OFFSET: u16 = 0x21;
const TYPE: u16 = 0x24;
const SCALAR: u16 = 0x29;
const ROWS: u16 = 0x2a;
const COLUMNS: u16 = 0x2b;
const ROW_MAJOR: u16 = 0x2c;

/// The lists of descriptors in a header's map of user data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum List {
    ReadOnly,
    Writable,
    Samplers,
    Constants,
}

impl List {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::Writable, Self::Samplers, Self::Constants];
}

/// A resource's name, and its members.
type Named = (String, Vec<Member>);

#[derive(Default)]
pub(super) struct SourceNames {
    /// By list and slot. Where two claim one slot, neither is believed.
    resources: BTreeMap<(List, u32), Option<Named>>,
    /// By attribute, and by parameter.
    pub inputs: BTreeMap<u8, String>,
    pub outputs: BTreeMap<u8, String>,
}

struct Node {
    kind: u32,
    sibling: Option<u32>,
    child: Option<u32>,
    fields: BTreeMap<u16, u32>,
}

struct Tree<'a> {
    bytes: &'a [u8],
    budget: usize,
}

impl SourceNames {
    pub fn read(section: &[u8]) -> Self {
        let (mut names, mut tree) = (Self::default(), Tree { bytes: section, budget: MAX_NODES });
        let root = section.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
        let mut pending = vec![root];
        while let Some(first) = pending.pop() {
            for node in tree.siblings(first) {
                if node.kind != RESOURCES {
                    pending.push(node.child);
                    continue;
                }
                for resource in tree.siblings(node.child) {
                    names.add(&resource, &mut tree);
                }
            }
        }
        names
    }

    fn add(&mut self, node: &Node, tree: &mut Tree) -> Option<()> {
        let (name, slot) = (tree.name(node)?, *node.fields.get(&SLOT)?);
        let list = match node.kind {
            INPUT | OUTPUT => {
                // Those without a semantic's name are the system's, whose slots are numbered apart.
                node.fields.get(&SEMANTIC)?;
                let varyings = if node.kind == INPUT { &mut self.inputs } else { &mut self.outputs };
                varyings.insert(slot.try_into().ok()?, name.rsplit('.').next()?.into());
                return Some(());
            }
            CONSTANT_BUFFER => List::Constants,
            SAMPLER => List::Samplers,
            READ_ONLY => List::ReadOnly,
            _ => List::Writable,
        };
        let members =
            if list == List::Constants { tree.members(node).unwrap_or_default() } else { Vec::new() };
        self.resources.entry((list, slot)).and_modify(|known| *known = None).or_insert(Some((name, members)));
        Some(())
    }

    /// The name and the members of what a slot holds. Without a name it is called as its register is: `t0`.
    pub fn of(&self, list: List, slot: u32) -> Named {
        let unnamed = || (format!("{}{slot}", ['t', 'u', 's', 'b'][list as usize]), Vec::new());
        self.resources.get(&(list, slot)).cloned().flatten().unwrap_or_else(unnamed)
    }
}

/// Reads a number, of which only the low 32 bits are kept.
fn number(bytes: &mut &[u8]) -> Option<u32> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |number, &byte| number << 7 | u32::from(byte & 0x7f)))
}

impl Tree<'_> {
    fn node(&mut self, offset: u32) -> Option<Node> {
        self.budget = self.budget.checked_sub(1)?;
        let values = &mut self.bytes.get(offset as usize..)?;
        let schema = &mut self.bytes.get(number(values)? as usize..)?;
        let head = number(schema)?;
        let [sibling, child] = [1, 2].map(|bit| if head & bit != 0 { number(values) } else { None });
        let mut fields = BTreeMap::new();
        for &field in
            schema.as_chunks().0.iter().take(MAX_FIELDS).take_while(|field: &&[u8; 2]| field[0] != 0)
        {
            let field = u16::from_le_bytes(field);
            let value = match field >> 12 {
                // A number with or without a sign, or the offset of a string or of a node.
                1..=4 => number(values)?,
                5 => 1,
                6 => number(values).and(number(values))?,
                7 => u32::from_le_bytes(*values.split_off(..4)?.first_chunk()?),
                _ => return None,
            };
            fields.insert(field & 0xfff, value);
        }
        Some(Node { kind: head >> 2, sibling, child, fields })
    }

    fn siblings(&mut self, first: Option<u32>) -> Vec<Node> {
        let first = first.and_then(|offset| self.node(offset));
        std::iter::successors(first, |node| self.node(node.sibling?)).collect()
    }

    fn name(&self, node: &Node) -> Option<String> {
        let rest = self.bytes.get(*node.fields.get(&NAME)? as usize..)?;
        let length = rest.iter().take(MAX_NAME).take_while(|&&byte| byte != 0).count();
        (length != 0).then(|| String::from_utf8_lossy(&rest[..length]).into())
    }

    fn type_of(&mut self, node: &Node) -> Option<Node> {
        self.node(*node.fields.get(&TYPE)?)
    }

    /// A buffer's type leads to the struct that it holds.
    fn members(&mut self, buffer: &Node) -> Option<Vec<Member>> {
        let first = self.type_of(buffer);
        let held =
            std::iter::successors(first, |node| self.type_of(node)).find(|node| node.kind == STRUCT)?;
        let members = self.siblings(held.child).into_iter().filter_map(|member| {
            let offset = member.fields.get(&OFFSET).copied().unwrap_or(0);
            Some(Member { name: self.name(&member)?, offset, layout: self.type_of(&member).and_then(layout) })
        });
        Some(members.collect())
    }
}

fn layout(node: Node) -> Option<MemberLayout> {
    let extent =
        |tag| node.fields.get(&tag).filter(|count| (1..=4).contains(*count)).map(|&count| count as u8);
    // The only two that real files have shown.
    let scalar = match node.fields.get(&SCALAR)? {
        1 => SampleType::Float,
        9 => SampleType::Uint,
        _ => return None,
    };
    let rows = match node.kind {
        VECTOR => 1,
        MATRIX if node.fields.contains_key(&ROW_MAJOR) => extent(ROWS)?,
        _ => return None,
    };
    Some(MemberLayout { scalar, rows, columns: extent(COLUMNS)?, length: None })
}
