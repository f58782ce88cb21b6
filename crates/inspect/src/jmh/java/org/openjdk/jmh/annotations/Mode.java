package org.openjdk.jmh.annotations;

/** SampleTime and All are not supported. */
public enum Mode { Throughput, AverageTime, SampleTime, SingleShotTime, All }
