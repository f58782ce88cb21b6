package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** Marks a method to be timed. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Benchmark {}
