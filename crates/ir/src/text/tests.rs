use super::parse;
use crate::{Block, Builder, Class, Function, Inst, Op, Statement, Terminator, Tree, Type, Value, verify};

const SAMPLE: &str = "\
wave 32
  v4:b32 = builtin.LocalX
  v5:b32 = length.0
b0:
  v6:b32 = load.1 true, v4 @0x10
  v8:bool = flt v6, 0.5
  jump b1 @0x14
b1 <- b0, b1:
  v10:b32 = phi undef:b32, v9
  v9:b32 = atomic.2#CompareSwap v8, v10, 0xff00, 7 @0x18
  v30:b64 = fadd 0x3ff0000000000000:b64, undef:b64
  v11:b32 = derivative.CoarseY v9
  branch v8, b1, b2
b2 <- b1:
  store.0 true, v5, v11
  barrier.3
  return
";

#[test]
fn text_parses_to_a_valid_function_that_prints_the_same() {
    let function = parse(SAMPLE).unwrap();
    verify(&function).unwrap();
    assert_eq!(function.with_offsets().to_string(), SAMPLE);
    assert!(!function.to_string().contains('@'));
    assert_eq!(
        (function.offset(Value(9)), function.block(Block(1)).phis.as_slice()),
        (0x18, &[Value(10)][..])
    );
    assert_eq!(function.word(function.operands(Value(8))[1]), Some(0.5f32.to_bits()));
}

#[test]
fn every_operation_and_constant_survives() {
    let (mut function, rng) = (Function::new(64), &mut fastrand::Rng::with_seed(1));
    let mut values = Vec::new();
    for &op in Op::ALL.iter().filter(|op| !matches!(op, Op::Const | Op::Undef)).cycle().take(2000) {
        let count = op.arity().unwrap_or(rng.usize(..6));
        let operands: Vec<Value> = (0..count)
            .map(|_| function.intern_constant(Type::B32, (rng.u32(..) >> rng.u32(..4)).into()))
            .collect();
        let inst = Inst::new(op, Type::B32, rng.u16(..4), &[]).with_aux(rng.u32(..20));
        if op.class() == Class::Input {
            values.push(function.intern(inst));
            continue;
        }
        let value = function.allocate(inst, rng.u32(..));
        match op.arity() {
            Some(_) => function.operands_mut(value).copy_from_slice(&operands),
            None => function.set_list(value, &operands),
        }
        let block = function.block_mut(Block::ENTRY);
        if op == Op::Phi { &mut block.phis } else { &mut block.insts }.push(value);
        values.push(value);
    }
    let parsed = parse(&function.with_offsets().to_string()).unwrap();
    for value in values {
        let describe = |function: &Function| {
            let inst = function.inst(value);
            let words: Vec<_> =
                function.operands(value).iter().map(|&operand| function.word(operand)).collect();
            (
                inst.op,
                inst.imm,
                (inst.op.arity() != Some(3)).then_some(inst.aux()),
                function.offset(value),
                words,
            )
        };
        assert_eq!(describe(&parsed), describe(&function));
    }
}

#[test]
fn faults_are_reported_with_their_line() {
    let cases = [
        ("wave 32", "wave 16", 1, "wave 32"),
        ("v5:b32 = length.0", "v5:b32 = builtin.LocalX", 3, "twice"),
        ("v8:bool", "v2:bool", 6, "reserved"),
        ("flt v6, 0.5", "flt v7, 0.5", 6, "there is no v7"),
        ("flt v6, 0.5", "flt v6", 6, "takes 2 operands"),
        ("jump b1", "jump b3", 7, "there is no b3"),
        ("0xff00", "0x100000000", 10, "fits"),
        ("v30", "v4000000000", 11, "numbered below"),
        ("barrier", "fence", 16, "not an instruction"),
        ("  return\n", "", 16, "ends"),
    ];
    for (right, wrong, line, message) in cases {
        let error = parse(&SAMPLE.replacen(right, wrong, 1)).unwrap_err();
        assert!(error.line == line && error.message.contains(message), "{wrong}: {error}");
    }
}

#[test]
fn damaged_text_is_refused_or_round_trips() {
    let (rng, mut accepted) = (&mut fastrand::Rng::with_seed(2), 0);
    let alphabet: Vec<char> = SAMPLE.chars().chain("é;".chars()).collect();
    for _ in 0..3000 {
        let mut text: Vec<char> = SAMPLE.chars().collect();
        for _ in 0..rng.u8(1..3) {
            let start = rng.usize(..text.len() - 2);
            text.splice(start..start + rng.usize(..3), rng.choice(&alphabet).copied().filter(|_| rng.bool()));
        }
        if let Ok(function) = parse(&String::from_iter(text)) {
            let printed = function.with_offsets().to_string();
            assert_eq!(parse(&printed).unwrap().with_offsets().to_string(), printed);
            accepted += 1;
        }
    }
    assert!((100..2900).contains(&accepted), "{accepted}");
}

#[test]
fn a_tree_prints_as_nested_statements() {
    let mut function = Function::new(64);
    let mut b = Builder::new(&mut function);
    let get = b.push(Inst::new(Op::Get, Type::Bool, 0, &[]));
    b.terminate(Terminator::Return);
    let branch =
        Statement::If { condition: get, accept: vec![Statement::Break], reject: vec![Statement::Continue] };
    let tree =
        Tree { variables: vec![Type::Bool], body: vec![Statement::Loop(vec![Statement::Inst(get), branch])] };
    let expected = "\
wave 64
  variable#0:bool
  loop {
    v4:bool = get#0
    if v4 {
      break
    } else {
      continue
    }
  }
";
    assert_eq!(tree.display(&function).to_string(), expected);
}
