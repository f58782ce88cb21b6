package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** How the score is stated. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface BenchmarkMode {
    Mode[] value();
}
