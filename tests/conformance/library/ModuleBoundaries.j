; A class on the class path cannot link to a package that java.base does not export.
.class public ModuleBoundaries

.method public static main([Ljava/lang/String;)V
Start:
    invokestatic jdk/internal/misc/VM/initLevel()I
    pop
End:
    return
Refused:
    invokevirtual java/lang/Throwable/toString()Ljava/lang/String;
    ldc "@0x[0-9a-f]+"
    ldc ""
    invokevirtual java/lang/String/replaceAll(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;
    getstatic java/lang/System/out Ljava/io/PrintStream;
    swap
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.catch java/lang/IllegalAccessError from Start to End using Refused
.end method
