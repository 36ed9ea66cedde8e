//! The AMD RDNA front end of shaderlift.
