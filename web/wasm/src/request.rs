//! Reads a call's options and files.

use js_sys::{Map, Reflect, Uint8Array};
use serde::Deserialize;
use shaderlift::{Files, Input, Options};
use wasm_bindgen::JsCast;
use web_sys::Performance;

/// These arrive as JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    file_name: Option<String>,
    linked_names: Vec<Option<String>>,
    timings: bool,
    options: Options,
}

/// All that a call is given, but for the bytes.
pub struct Request {
    pub options: Options,
    first: File,
    /// Each with its bytes.
    linked: Vec<(File, Vec<u8>)>,
}

impl Request {
    pub fn parse(settings: &str, files: Map) -> serde_json::Result<Self> {
        let mut settings: Settings = serde_json::from_str(settings)?;
        settings.options.clock = settings.timings.then_some(now);
        let linked = settings.linked_names.into_iter().enumerate().map(|(index, name)| {
            let file = File { name, beside: files.clone(), prefix: format!("\0{index}/") };
            let bytes = file.read("").unwrap_or_default();
            (file, bytes)
        });
        let linked = linked.collect();
        let first = File { name: settings.file_name, beside: files, prefix: String::new() };
        Ok(Self { options: settings.options, first, linked })
    }

    pub fn with_input<T>(&self, bytes: &[u8], work: impl FnOnce(Input) -> T) -> T {
        let linked: Vec<Input> = self.linked.iter().map(|(file, bytes)| file.input(bytes)).collect();
        work(self.first.input(bytes).linked_with(&linked))
    }
}

/// A map from names to `Uint8Array`s, as files.
#[cfg(feature = "full")]
pub fn files(beside: Map) -> impl Files {
    File { name: None, beside, prefix: String::new() }
}

/// An input's name and the files beside it, which stay in JavaScript until it names them.
struct File {
    name: Option<String>,
    beside: Map,
    /// What starts the keys of its own files.
    prefix: String,
}

impl File {
    fn input<'a>(&'a self, bytes: &'a [u8]) -> Input<'a> {
        let input = Input::new(bytes).with_files(self);
        self.name.as_ref().map_or(input, |name| input.named(name))
    }
}

impl Files for File {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        match self.beside.get(&[&self.prefix, name].concat().into()).dyn_into::<Uint8Array>() {
            Ok(bytes) => Ok(bytes.to_vec()),
            Err(_) => Err("it is not among the files given".into()),
        }
    }
}

/// Reads the global `performance`, which windows, workers and Node all have.
fn now() -> f64 {
    thread_local! {
        static PERFORMANCE: Performance = Reflect::get(&js_sys::global(), &"performance".into())
            .expect("the global object is an object")
            .unchecked_into();
    }
    PERFORMANCE.with(Performance::now)
}
