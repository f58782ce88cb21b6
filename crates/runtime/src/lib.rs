//! Cortado's classes, linking, interpreter, threads, tiering and deoptimisation.
