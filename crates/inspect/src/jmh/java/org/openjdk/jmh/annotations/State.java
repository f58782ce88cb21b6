package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** Marks a class whose instance a benchmark works on. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface State {
    Scope value();
}
