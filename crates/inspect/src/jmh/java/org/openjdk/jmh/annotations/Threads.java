package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** How many threads run a benchmark. Only one is supported. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Threads {
    int MAX = -1;

    int value();
}
