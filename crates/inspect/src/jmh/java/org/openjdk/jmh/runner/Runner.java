package org.openjdk.jmh.runner;

import org.openjdk.jmh.runner.options.Options;

/** Lets a benchmark's usual main method compile. Cortado never calls that method. */
public final class Runner {
    public Runner(Options options) {}

    public void run() throws RunnerException {
        throw new RunnerException("JMH's Runner is not supported: run this file with `cortado bench`");
    }
}
