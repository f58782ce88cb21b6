; The smallest program.
;
;     cortado run examples/Hello.j

.class public Hello
.super java/lang/Object

.method public static main([Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc "Hello from bytecode"
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method
