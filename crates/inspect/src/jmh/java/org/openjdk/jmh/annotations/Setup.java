package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** Marks a method of a state that runs first, untimed. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Setup {
    Level value() default Level.Trial;
}
