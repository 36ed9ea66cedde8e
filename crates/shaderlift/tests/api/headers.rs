//! Maxwell dumps, with their program header and without it.

use shaderlift::{Basis, Fact, Input, Isa, Options, Stage};

use crate::fixture::{Fixture, check_each, validate};

const HEADER_BYTES: usize = 80;

/// Prepares a dump that has no name, and gives its facts.
fn facts_of(dump: &[u8], stage: Stage) -> Result<Vec<Fact>, String> {
    let run =
        shaderlift::prepare(Input::new(dump), &Options::default()).map_err(|error| error.to_string())?;
    run.job.check().map_err(|error| error.to_string())?;
    validate(&run.translation)?;
    let shader = &run.translation.shaders[0];
    match (shader.isa, shader.stage) == (Isa::Maxwell, stage) {
        true => Ok(shader.facts.clone()),
        false => Err(format!("the {stage} shader was taken for {} {}", shader.isa, shader.stage)),
    }
}

#[test]
fn what_is_inferred_without_the_header_is_what_the_header_says() {
    check_each(&Fixture::maxwell(), |fixture| {
        for shader in fixture.json("capture.json")["shaders"].as_array().unwrap() {
            let stage: Stage = shader["stage"].as_str().unwrap().parse().unwrap();
            let dump = &fixture.files[shader["code"].as_str().unwrap()];
            let whole = match facts_of(dump, stage) {
                Err(error) if error.contains("table is missing") && stage == Stage::Compute => continue,
                other => other?,
            };
            if stage == Stage::Compute {
                continue;
            }
            for fact in
                facts_of(&dump[HEADER_BYTES..], stage)?.iter().filter(|fact| fact.basis != Basis::Assumed)
            {
                if !whole.iter().any(|given| (&given.name, &given.value) == (&fact.name, &fact.value)) {
                    return Err(format!("the {stage} shader's `{}` is not {}", fact.name, fact.value));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn yuzu_s_file_names_give_the_stage() {
    let fixtures = Fixture::maxwell();
    let dump =
        &fixtures.iter().find_map(|fixture| fixture.files.get("fragment.bin")).unwrap()[HEADER_BYTES..];
    let hash = "00000000deadbeef";
    for name in [format!("FS{hash}.ash"), format!("{hash}_FS_{hash}.ash"), format!("{hash}_{hash}_fs.ash")] {
        let shader =
            &shaderlift::disassemble(Input::new(dump).named(&name), &Options::default()).unwrap()[0].shader;
        let fact = shader.facts.iter().find(|fact| fact.name == "stage").unwrap();
        assert_eq!((&*fact.value, fact.basis), ("fragment", Basis::Given), "{name}");
    }
}
