//! Places in nested lists, and the last place that comes before several others.

/// A list, and the position in it of what the place is just before.
pub(super) type Place = (u32, usize);

#[derive(Clone, Copy, Default)]
struct List {
    parent: Place,
    depth: u32,
    is_loop: bool,
}

/// List 0 is the outermost.
pub(super) struct Nesting(Vec<List>);

impl Nesting {
    pub fn new(lists: usize) -> Self {
        Nesting(vec![List::default(); lists])
    }

    /// Its parent's list must be known already.
    pub fn put(&mut self, list: u32, parent: Place, is_loop: bool) {
        self.0.resize(self.0.len().max(list as usize + 1), List::default());
        self.0[list as usize] = List { parent, depth: self.list(parent.0).depth + 1, is_loop };
    }

    fn list(&self, list: u32) -> List {
        self.0[list as usize]
    }

    pub fn meet(&self, mut x: Place, mut y: Place) -> Place {
        while x.0 != y.0 {
            let deeper = if self.list(x.0).depth > self.list(y.0).depth { &mut x } else { &mut y };
            *deeper = self.list(deeper.0).parent;
        }
        x.min(y)
    }

    /// The place before the innermost loop that holds `place`, unless that loop holds `home` too.
    pub fn before_loop(&self, place: Place, home: u32) -> Option<Place> {
        let (common, mut list) = (self.meet(place, (home, 0)).0, place.0);
        while list != common {
            let List { parent, is_loop, .. } = self.list(list);
            if is_loop {
                return Some(parent);
            }
            list = parent.0;
        }
        None
    }
}
