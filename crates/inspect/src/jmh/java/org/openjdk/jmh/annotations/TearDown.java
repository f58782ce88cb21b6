package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** Marks a method of a state that runs afterwards, untimed. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TearDown {
    Level value() default Level.Trial;
}
