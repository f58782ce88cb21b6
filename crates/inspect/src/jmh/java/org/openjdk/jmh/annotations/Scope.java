package org.openjdk.jmh.annotations;

/** With one thread, these all mean the same. */
public enum Scope { Benchmark, Group, Thread }
