//! A small JVM that shows its work.
