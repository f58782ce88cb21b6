; Every subclass of Throwable is this text, with its two names filled in.
.class public {class}
.super {super}

.method public <init>()V
    aload_0
    invokespecial {super}/<init>()V
    return
.end method

.method public <init>(Ljava/lang/String;)V
    aload_0
    aload_1
    invokespecial {super}/<init>(Ljava/lang/String;)V
    return
.end method

.method public <init>(Ljava/lang/String;Ljava/lang/Throwable;)V
    aload_0
    aload_1
    aload_2
    invokespecial {super}/<init>(Ljava/lang/String;Ljava/lang/Throwable;)V
    return
.end method

.method public <init>(Ljava/lang/Throwable;)V
    aload_0
    aload_1
    invokespecial {super}/<init>(Ljava/lang/Throwable;)V
    return
.end method
