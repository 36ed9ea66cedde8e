//! The parser must reject what the specifications reject, and the evaluator must notice undefined behaviour.

use shaderlift_glasm_eval::{parse, run};
use shaderlift_job::{Code, ComputePass, Job, Module, Pass};

fn compute(body: &str) -> String {
    let declarations = "GROUP_SIZE 64; SHARED_MEMORY 8; SHARED s[] = { program.sharedmem }; TEMP a, b;";
    format!("!!NVcp5.0\n{declarations}\n{body}\nEND\n")
}

#[test]
fn invalid_programs_do_not_load() {
    // Each fault, and its repair.
    for (invalid, valid) in [
        ("MOV.U a, c;", "MOV.U a, b;"),
        ("MOV.U a.yx, b;", "MOV.U a.xy, b;"),
        ("MOV.U a, b.xy;", "MOV.U a, b.xyxy;"),
        ("MOV.U a, -1;", "MOV.S a, -1;"),
        ("MOV.S a, 1.0;", "MOV.F a, 1.0e-3;"),
        ("MOV.S a, 0x80000000;", "MOV.U a, 0x80000000;"),
        ("MOV.F64 a, b;", "MOV.U64 a, b;"),
        ("AND.F a, a, b;", "AND.U a, a, b;"),
        ("SHL.U a, a, b;", "SHL.U a, a, b.x;"),
        ("CVT.F32.S32 a, -b;", "CVT.F32.S32 a, b;"),
        ("PK64.U a, b;", "LONG TEMP d; PK64.U d, b;"),
        ("LDS.U a, s[0];", "LDS.U32 a, s[0];"),
        ("LDC.U32 a, s[0];", "LDS.U32 a, s[b.x + 4];"),
        ("ATOMS.IWRAP.S32 a, b, s[0];", "ATOMS.IWRAP.U32 a, b, s[0];"),
        ("DDX.F a, b;", "ABS.F a, b;"),
        ("MOV.U invocation.localid, a;", "MOV.U a, invocation.localid;"),
        ("IMQ a, image[0], 2D;", "TXQ a, 0, texture[0], 2D;"),
        ("TXB.F a, b, texture[0], SHADOWCUBE;", "TXB.F a, b, texture[0], CUBE;"),
        ("TEX.F a, b, texture[0], 2D, (8, 0);", "TEX.F a, b, texture[0], 2D, (-8, 7);"),
        (
            "TEX a, b, texture[0], 2D; TEX a, b, texture[0], 3D;",
            "TEX a, b, texture[0], 2D; TEX a, b, texture[1], 3D;",
        ),
        ("REP; ENDREP;", "REP; BRK; ENDREP;"),
        ("IF NE.x; ENDREP;", "IF NE.x; ELSE; ENDIF;"),
        ("TEMP a;", "TEMP c;"),
    ] {
        assert!(parse(&compute(invalid)).is_err(), "{invalid}");
        parse(&compute(valid)).unwrap_or_else(|error| panic!("{valid}: {error}"));
    }
}

#[test]
fn undefined_behaviour_is_an_error() {
    for (body, complaint) in [
        ("LDS.U32 a.x, s[8];", "out of bounds"),
        ("STS.U32 0, s[2];", "misaligned"),
        ("SLT.U.CC a.x, invocation.localindex.x, 5; IF NE.x; BAR; ENDIF;", "divergent"),
        ("SLT.U.CC a.x, invocation.localindex.x, 32; IF NE.x; BAR; ENDIF;", "same BAR"),
    ] {
        let mut job = Job::default();
        let code = Code::Text(compute(body));
        let module = job.add_module(Module {
            label: "test".into(),
            code,
            entry_point: String::new(),
            subgroup_size: None,
        });
        job.passes.push(Pass::Compute(ComputePass { module, bindings: Vec::new(), workgroups: [1; 3] }));
        let error = run(&job).unwrap_err();
        assert!(error.contains(complaint), "{body}: {error}");
    }
}
