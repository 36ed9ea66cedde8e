//! The passes of shaderlift, from wave form to a structured tree.
