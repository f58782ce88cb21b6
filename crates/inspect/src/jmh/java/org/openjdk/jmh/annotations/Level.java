package org.openjdk.jmh.annotations;

/** What a set-up or tear-down method runs around. */
public enum Level { Trial, Iteration, Invocation }
