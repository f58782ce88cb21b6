package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** How many processes run a benchmark, and with what options. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Fork {
    int value() default -1;
    int warmups() default -1;
    String jvm() default "";
    String[] jvmArgs() default {};
    String[] jvmArgsPrepend() default {};
    String[] jvmArgsAppend() default {};
}
