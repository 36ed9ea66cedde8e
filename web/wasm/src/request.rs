//! Reads a call's options and files.

use js_sys::{Map, Reflect, Uint8Array};
use serde::Deserialize;
use shaderlift::{Files, Input, Options};
use wasm_bindgen::JsCast;
use web_sys::Performance;

/// These arrive as JSON, because `serde_wasm_bindgen` does not notice unknown fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    file_name: Option<String>,
    timings: bool,
    options: Options,
}

/// All that a call is given, but for the bytes.
pub struct Request {
    pub options: Options,
    file_name: Option<String>,
    files: FileMap,
}

impl Request {
    pub fn parse(settings: &str, files: Map) -> serde_json::Result<Self> {
        let mut settings: Settings = serde_json::from_str(settings)?;
        settings.options.clock = settings.timings.then_some(now);
        Ok(Self { options: settings.options, file_name: settings.file_name, files: FileMap(files) })
    }

    pub fn input<'a>(&'a self, bytes: &'a [u8]) -> Input<'a> {
        let input = Input::new(bytes).with_files(&self.files);
        match &self.file_name {
            Some(name) => input.named(name),
            None => input,
        }
    }
}

/// Files stay in JavaScript until the capture names them.
struct FileMap(Map);

impl Files for FileMap {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        match self.0.get(&name.into()).dyn_into::<Uint8Array>() {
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
