package org.openjdk.jmh.runner.options;

/** Lets a benchmark's usual main method compile. Cortado takes its settings from annotations and the command line. */
public final class OptionsBuilder implements Options {
    public OptionsBuilder include(String pattern) { return this; }
    public OptionsBuilder exclude(String pattern) { return this; }
    public OptionsBuilder forks(int count) { return this; }
    public OptionsBuilder threads(int count) { return this; }
    public OptionsBuilder warmupIterations(int count) { return this; }
    public OptionsBuilder measurementIterations(int count) { return this; }
    public OptionsBuilder jvmArgs(String... options) { return this; }
    public OptionsBuilder param(String name, String... values) { return this; }
    public OptionsBuilder shouldFailOnError(boolean value) { return this; }
    public Options build() { return this; }
}
