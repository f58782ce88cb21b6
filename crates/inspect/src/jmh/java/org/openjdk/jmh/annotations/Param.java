package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** The values that a field of a state takes in turn. An enum's or a boolean's may be left out. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Param {
    String[] value() default {};
}
