//! Captures, translated and executed on lavapipe.

use shaderlift::{Form, Format, Pass, Stage, Target};

use crate::fixture::{Fixture, check_each, with};

#[test]
fn every_capture_gives_its_expected_outputs() {
    check_each(&Fixture::of_every_isa(), |fixture| fixture.run(&with(|_| {})).map(drop));
}

#[test]
fn glasm_gives_the_same_results() {
    let as_glasm = |fixture: &Fixture| fixture.run(&with(|options| options.to = Format::Glasm)).map(drop);
    let mut fixtures = Fixture::of_every_isa();
    // These take most of the time, and the corpus covers them.
    fixtures.retain(|fixture| !fixture.name.starts_with("gallery-"));
    check_each(&fixtures, as_glasm);
}

#[test]
fn the_portable_subset_gives_the_same_results_or_names_what_it_lacks() {
    let mut fixtures = Fixture::all();
    // A portable draw comes out upside down on Vulkan; the browser tests cover those.
    fixtures.retain(|fixture| fixture.files.contains_key("compute.bin"));
    check_each(&fixtures, |fixture| {
        match fixture.run(&with(|options| options.target = Some(Target::Webgpu))) {
            Err(error) if fixture.needs_64_bits() && error.contains("error[unsupported-by-target]") => Ok(()),
            outcome => outcome.map(drop),
        }
    });
}

#[test]
fn compiled_code_without_wave_operations_is_proven() {
    // These hold subgroup operations, a compiler's reduction, whole-wave spills or a group's work.
    let cooperating = [
        "subgroup-",
        "atomic-shared",
        "opencl-dpp",
        "opencl-calls",
        "cull",
        "geometry-",
        "mesh-",
        "tessellation-",
    ];
    let mut fixtures = Fixture::all();
    fixtures.retain(|fixture| !cooperating.iter().any(|part| fixture.name.contains(part)));
    check_each(&fixtures, |fixture| {
        let plan =
            shaderlift::translate(fixture.input(), &with(|_| {})).map_err(|error| error.to_string())?;
        let doubt = plan.diagnostics.iter().find(|diagnostic| diagnostic.code == "lane-assumed");
        match plan.modules.iter().all(|module| module.form == Form::Lane) && doubt.is_none() {
            true => Ok(()),
            false => Err(format!("{:?}", plan.diagnostics)),
        }
    });
}

#[test]
fn either_form_can_be_forced() {
    let fixture = Fixture::load("flow-nested-loops.llvm-w32");
    for (forced, form) in
        [(None, Form::Lane), (Some(Form::Lane), Form::Lane), (Some(Form::Exact), Form::Exact)]
    {
        let translation = fixture.run(&with(|options| options.form = forced)).unwrap();
        assert_eq!(translation.modules[0].form, form);
    }
}

#[test]
fn a_tessellated_draw_is_a_plan_of_dispatches_and_one_draw() {
    let fixture = Fixture::load("tessellation-flat.aco-w32");
    let plan = shaderlift::translate(fixture.input(), &with(|_| {})).unwrap();
    let [dispatches @ .., Pass::Render { vertex: Some(vertex), fragment: Some(fragment), .. }] =
        &plan.passes[..]
    else {
        panic!("{:?}", plan.passes);
    };
    assert!(matches!(dispatches, [Pass::Compute { .. }, ..]));
    assert_eq!(
        [plan.modules[*vertex].stage, plan.modules[*fragment].stage],
        [Stage::Vertex, Stage::Fragment]
    );
}

#[test]
fn output_is_the_same_every_time() {
    let fixture = Fixture::load("game-ssao.llvm-w32");
    for &format in Format::ALL {
        let translate =
            || shaderlift::translate(fixture.input(), &with(|options| options.to = format)).unwrap();
        assert!(translate() == translate(), "{format}");
    }
}

#[test]
fn phases_are_timed_only_with_a_clock() {
    thread_local!(static NOW: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });
    let fixture = Fixture::load("triangle.aco-w32");
    let timings = |clock| {
        shaderlift::translate(fixture.input(), &with(|options| options.clock = clock)).unwrap().timings
    };
    assert_eq!(timings(None), []);
    let timed = timings(Some(|| NOW.replace(NOW.get() + 1.0)));
    assert!(timed.len() > 3);
    assert_eq!(timed.iter().map(|timing| timing.milliseconds).sum::<f64>(), NOW.get() - 1.0);
}
