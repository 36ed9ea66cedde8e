//! Makes the plain JavaScript objects that calls return.

use js_sys::{JSON, Object, Reflect};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

/// Converts a result as JSON would, except that bytes become a `Uint8Array`.
pub fn plain(result: &impl Serialize) -> JsValue {
    const SERIALIZER: Serializer = Serializer::json_compatible().serialize_bytes_as_arrays(false);
    result.serialize(&SERIALIZER).expect("results hold no number that JavaScript cannot")
}

/// The same for a result without bytes. One text crosses much faster than each of its fields does.
pub fn through_json(result: &impl Serialize) -> JsValue {
    let text = serde_json::to_string(result).expect("results have only text for keys");
    JSON::parse(&text).expect("JavaScript reads JSON")
}

/// The reply that carries a result.
pub fn success(value: &JsValue) -> JsValue {
    let reply = Object::new();
    Reflect::set(&reply, &"value".into(), value).expect("a new object takes a property");
    reply.into()
}

/// The reply to options that could not be read.
pub fn bad_option(message: &str) -> JsValue {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Reply<'a> {
        bad_option: &'a str,
    }
    // The position is in JSON that the caller never saw.
    let bad_option = message.split(" at line ").next().unwrap_or(message);
    plain(&Reply { bad_option })
}
