package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** How many operations one call counts as. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface OperationsPerInvocation {
    int value() default 1;
}
