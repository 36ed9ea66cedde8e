//! Finds the line of each value of the IR, for the source map.

use shaderlift_ir::trace::{Mark, Subject};
use shaderlift_ir::{Class, Function, Op, Statement, Tree, Value};

use crate::graph::{Graph, Id};
use crate::write::NodeLine;

struct Finder<'a> {
    function: &'a Function,
    nodes: &'a [Option<Id>],
    /// For each node, the first line that computes it, and the first that branches on it.
    node_lines: Vec<[Option<u32>; 2]>,
    /// For the sum of each fused multiply-add, the line of its product.
    product_lines: Vec<Option<u32>>,
    /// For each value and each variable, the line of a reader.
    reader_lines: Vec<Option<u32>>,
    variable_lines: Vec<Option<u32>>,
    marks: Vec<Mark>,
}

pub(crate) fn of_values(
    function: &Function,
    tree: &Tree,
    graph: &Graph,
    nodes: &[Option<Id>],
    lines: &[NodeLine],
) -> Vec<Mark> {
    let mut node_lines = vec![[None; 2]; graph.nodes.len()];
    for &(node, line, is_test) in lines {
        node_lines[node.index()][usize::from(is_test)].get_or_insert(line);
    }
    // A component is computed where its vector is, and not where it is read.
    for &(node, successor) in graph.successors.iter().rev() {
        let ([computed, tested], [own, own_test]) = (node_lines[successor.index()], node_lines[node.index()]);
        let is_vector = graph.picked(node).0 == successor;
        node_lines[node.index()] = [if is_vector { computed } else { computed.or(own) }, tested.or(own_test)];
    }
    let mut product_lines = vec![None; graph.nodes.len()];
    for &(sum, product) in &graph.products {
        product_lines[sum.index()] = node_lines[product.index()][0];
    }
    let (reader_lines, variable_lines) =
        (vec![None; function.value_count()], vec![None; tree.variables.len()]);
    let mut finder = Finder {
        function,
        nodes,
        node_lines,
        product_lines,
        reader_lines,
        variable_lines,
        marks: Vec::new(),
    };
    finder.list(&tree.body);
    finder.marks.reverse();
    finder.marks
}

impl Finder<'_> {
    fn lines(&self, value: Value) -> [Option<u32>; 2] {
        self.nodes[value.index()].map_or([None; 2], |node| self.node_lines[node.index()])
    }

    /// Goes backwards. A value that has gone into an idiom is on the line of what reads it.
    fn list(&mut self, statements: &[Statement]) {
        for statement in statements.iter().rev() {
            match *statement {
                Statement::Inst(value) => self.instruction(value),
                Statement::If { condition, ref accept, ref reject } => {
                    let earlier = self.marks.len();
                    self.list(reject);
                    self.list(accept);
                    let [computed, tested] = self.lines(condition);
                    if let Some(position) =
                        tested.or(computed).or_else(|| self.marks[earlier..].last().map(|mark| mark.position))
                    {
                        self.marks.push(Mark { position, subject: Subject::Test(condition) });
                        self.reader_lines[condition.index()] = Some(position);
                    }
                }
                Statement::Loop(ref body) => self.list(body),
                Statement::Break | Statement::Continue | Statement::Return => {}
            }
        }
    }

    fn instruction(&mut self, value: Value) {
        let (inst, operands) = (self.function.inst(value), self.function.operands(value));
        let operands = &operands[usize::from(inst.op.is_guarded())..];
        let line = match inst.op {
            Op::Get | Op::Extract => self.reader_lines[value.index()],
            Op::Set => self.lines(value)[0]
                .or(self.lines(operands[0])[0])
                .or(self.variable_lines[inst.aux() as usize]),
            _ => self.lines(value)[0].or(self.reader_lines[value.index()]),
        };
        let Some(position) = line else { return };
        if inst.op == Op::Get {
            self.variable_lines[inst.aux() as usize] = line;
        }
        // The instruction that made a tuple is on the tuple's line alone.
        if inst.op != Op::Extract {
            self.marks.push(Mark { position, subject: Subject::Value(value) });
        }
        let product_line = self.nodes[value.index()].and_then(|sum| self.product_lines[sum.index()]);
        if let Some(position) = product_line.filter(|&other| inst.op == Op::FFma && other != position) {
            self.marks.push(Mark { position, subject: Subject::Value(value) });
        }
        for operand in operands.iter().filter(|&&operand| self.function.op(operand).class() != Class::Input) {
            self.reader_lines[operand.index()] = line;
        }
    }
}
