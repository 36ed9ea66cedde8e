//! The back ends of shaderlift.
