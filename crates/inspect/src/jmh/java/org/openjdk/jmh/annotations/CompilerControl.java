package org.openjdk.jmh.annotations;

import java.lang.annotation.*;

/** Instructs the compiler. Only DONT_INLINE is supported. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface CompilerControl {
    Mode value();

    enum Mode { BREAK, PRINT, EXCLUDE, INLINE, DONT_INLINE, COMPILE_ONLY }
}
