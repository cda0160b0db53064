//! Emitters: programs as text that a compiler takes.
