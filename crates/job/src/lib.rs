//! GPU work as plain data, for the runners of shaderlift.
