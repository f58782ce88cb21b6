; Start-up of the smallest program, on the embedded library.
.class public Hello
.super java/lang/Object

.method public static main([Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc "Hello, world"
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method
