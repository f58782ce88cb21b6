package org.openjdk.jmh.annotations;

import java.lang.annotation.*;
import java.util.concurrent.TimeUnit;

/** The unit of time in scores. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface OutputTimeUnit {
    TimeUnit value();
}
