//! Declares each local in the innermost list that holds all its uses, just before the first.
//! Also drops each `x = x`.

use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use super::nesting::{Nesting, Place};
use super::{Source, Statement};

fn is_idle(statement: &Statement) -> bool {
    matches!(statement, Statement::Assign(assignment) if assignment.value.local() == Some(assignment.local))
}

struct Survey<'a> {
    nesting: Nesting,
    /// For each list, where each of its statements starts.
    starts: Vec<Vec<u32>>,
    coming: std::slice::Iter<'a, u32>,
    places: Vec<Option<Place>>,
}

impl Survey<'_> {
    fn list(&mut self, statements: &[Statement]) {
        let list = self.starts.len();
        self.starts.push(Vec::new());
        for (position, statement) in statements.iter().enumerate() {
            let here = (list as u32, position);
            self.starts[list].extend(self.coming.next());
            if !is_idle(statement) {
                statement.each_local(&mut |local| {
                    let place = &mut self.places[local as usize];
                    *place = Some(place.map_or(here, |other| self.nesting.meet(other, here)));
                });
            }
            for inner in statement.lists() {
                self.nesting.put(self.starts.len() as u32, here, matches!(statement, Statement::Loop(_)));
                self.list(inner);
            }
        }
    }
}

/// The locals to declare before each statement, and whether each is read before it is assigned.
type Declarations = FxHashMap<Place, Vec<(u32, bool)>>;

pub(super) fn declare(source: &mut Source, liveness: &Liveness) {
    let places = vec![None; source.locals.len()];
    let mut survey =
        Survey { nesting: Nesting::new(1), starts: Vec::new(), coming: liveness.starts.iter(), places };
    survey.list(&source.body);
    let mut declarations = Declarations::default();
    for (local, (life, &place)) in (0..).zip(liveness.lives.iter().zip(&survey.places)) {
        let Some(mut place) = place else { continue };
        let is_live = |(list, position): Place| life.ranges.contains(survey.starts[list as usize][position]);
        // What one turn of a loop leaves for the next is declared outside it.
        while let Some(outside) = survey.nesting.before_loop(place, 0).filter(|_| is_live(place)) {
            place = outside;
        }
        declarations.entry(place).or_default().push((local, is_live(place)));
    }
    insert(&mut source.body, &mut declarations, &mut 0);
}

fn insert(list: &mut Vec<Statement>, declarations: &mut Declarations, lists: &mut u32) {
    let own = *lists;
    *lists += 1;
    for (position, mut statement) in std::mem::take(list).into_iter().enumerate() {
        for (local, is_zeroed) in declarations.remove(&(own, position)).unwrap_or_default() {
            match &mut statement {
                Statement::Assign(assignment) if assignment.local == local && !is_zeroed => {
                    assignment.declares = true
                }
                _ => list.push(Statement::Declare { local, is_zeroed }),
            }
        }
        statement.lists_mut().for_each(|inner| insert(inner, declarations, lists));
        if !is_idle(&statement) {
            list.push(statement);
        }
    }
}
