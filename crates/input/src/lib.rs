//! Captures, dumps and facts for shaderlift.
