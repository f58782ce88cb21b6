package org.openjdk.jmh.annotations;

import java.lang.annotation.*;
import java.util.concurrent.TimeUnit;

/** The least that runs before timing starts. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Warmup {
    int iterations() default -1;
    int time() default -1;
    TimeUnit timeUnit() default TimeUnit.SECONDS;
    int batchSize() default -1;
}
