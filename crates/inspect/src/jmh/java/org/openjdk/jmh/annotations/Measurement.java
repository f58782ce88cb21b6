package org.openjdk.jmh.annotations;

import java.lang.annotation.*;
import java.util.concurrent.TimeUnit;

/** The iterations that are timed. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Measurement {
    int iterations() default -1;
    int time() default -1;
    TimeUnit timeUnit() default TimeUnit.SECONDS;
    int batchSize() default -1;
}
