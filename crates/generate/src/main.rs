//! Runs many generated programs, or saved ones, and reduces those that go wrong.

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use shaderlift::{Form, Isa};
use shaderlift_generate::{Checker, Host, Outcome, Program, Recipe, reduce};

const PROGRESS_EVERY: Duration = Duration::from_secs(15);
const VALIDATE_EVERY: u64 = 50;

/// Checks translations of random machine code against the interpreter.
#[derive(Parser)]
struct Arguments {
    /// Check these saved programs instead, and name the phase that breaks each
    files: Vec<PathBuf>,
    #[arg(long, default_value = "rdna2", value_parser = ["rdna2", "maxwell"])]
    isa: String,
    #[arg(long, value_enum, default_value = "phases")]
    on: Host,
    /// Translate to readable WGSL
    #[arg(long)]
    readable: bool,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// About how many statements a program has
    #[arg(long, default_value_t = 8)]
    size: u32,
    /// How many programs that do not agree are reduced
    #[arg(long, default_value_t = 3)]
    reduce: u32,
    /// Where they are saved
    #[arg(long, default_value = "target/campaign-findings")]
    out: PathBuf,
    /// Write each saved program's capture into a folder beside it
    #[arg(long)]
    captures: bool,
}

#[derive(Default)]
struct Tally {
    lane: u64,
    exact: u64,
    refused: u64,
    wrong: u64,
    statements: usize,
}

impl Tally {
    fn add(&mut self, program: &Program, outcome: &Outcome) {
        self.statements += program.statements().filter(|statement| !statement.ends_with(':')).count();
        *match outcome {
            Outcome::Agrees(Form::Lane) => &mut self.lane,
            Outcome::Agrees(_) => &mut self.exact,
            Outcome::Refused(_) => &mut self.refused,
            Outcome::Wrong { .. } | Outcome::IllDefined => &mut self.wrong,
        } += 1;
    }

    fn print(&self, title: &str, elapsed: Duration) {
        let Tally { lane, exact, refused, wrong, statements } = self;
        let count = (lane + exact + refused + wrong).max(1);
        println!(
            "{title}: {} agree ({lane} in lane form), {refused} refused, \
             {wrong} wrong; {} instructions each, {:.1} programs a second",
            lane + exact,
            *statements as u64 / count,
            count as f64 / elapsed.as_secs_f64(),
        );
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    if arguments.readable && arguments.on == Host::Vulkan {
        return Err("Vulkan runs no WGSL".into());
    }
    let mut checker = Checker::new(arguments.on)?;
    checker.is_readable = arguments.readable;
    let run = if arguments.files.is_empty() { campaign } else { replay };
    Ok(if run(&arguments, &mut checker)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn replay(arguments: &Arguments, checker: &mut Checker) -> Result<bool, Box<dyn Error>> {
    let mut all_agree = true;
    checker.validates = true;
    for file in &arguments.files {
        let program: Program = fs::read_to_string(file)?.parse()?;
        if arguments.captures {
            let folder = file.with_extension("");
            fs::create_dir_all(&folder)?;
            program.files()?.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?;
        }
        let outcome = checker.check(&program);
        println!("{}: {outcome}", file.display());
        all_agree &= matches!(outcome, Outcome::Agrees(_));
    }
    Ok(all_agree)
}

fn campaign(arguments: &Arguments, checker: &mut Checker) -> Result<bool, Box<dyn Error>> {
    let &Arguments { on, readable, seed: first, count, size, .. } = arguments;
    let isa = if arguments.isa == "maxwell" { Isa::Maxwell } else { Isa::Rdna2 };
    let recipe = Recipe { isa, size, has_doubles: on != Host::Chromium && !readable };
    let (mut tally, start, mut reductions) = (Tally::default(), Instant::now(), 0..arguments.reduce);
    let mut printed = start;
    for seed in first..first + count {
        let (program, expected) = recipe.generate(seed);
        checker.validates = seed % VALIDATE_EVERY == 0;
        let outcome = checker.check_against(&program, &expected);
        tally.add(&program, &outcome);
        if !matches!(outcome, Outcome::Agrees(_)) {
            println!("seed {seed}: {outcome}");
            if reductions.next().is_some() {
                let reduced = reduce(program, |smaller| checker.check(smaller).is_like(&outcome));
                let file = arguments.out.join(format!("{isa}-{seed}.txt"));
                fs::create_dir_all(&arguments.out)?;
                let verdict = checker.check(&reduced).to_string().replace('\n', " ");
                fs::write(&file, format!("// {verdict}\n{reduced}"))?;
                println!("  reduced to {} lines in {}", reduced.lines.len(), file.display());
            }
        }
        if printed.elapsed() > PROGRESS_EVERY {
            printed = Instant::now();
            tally.print(&format!("up to seed {seed}"), start.elapsed());
        }
    }
    tally.print(&format!("{isa} on {on:?}, {count} seeds from {first}"), start.elapsed());
    Ok(tally.wrong == 0 && tally.lane + tally.exact > 0)
}
