//! Reads, writes, assembles and disassembles JVM class files.

#![forbid(unsafe_code)]
