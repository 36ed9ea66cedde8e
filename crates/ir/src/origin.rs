//! Where a binding comes from in the guest.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", tag = "type")]
pub enum Origin {
    /// A buffer that passes of one plan hand to each other. It starts as zeros.
    Internal { name: String },
}
