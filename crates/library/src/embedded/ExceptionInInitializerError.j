; Unlike other throwables, it takes no message from its cause.
.class public java/lang/ExceptionInInitializerError
.super java/lang/LinkageError

.method public <init>(Ljava/lang/String;)V
    aload_0
    aload_1
    invokespecial java/lang/LinkageError/<init>(Ljava/lang/String;)V
    return
.end method

.method public <init>(Ljava/lang/Throwable;)V
    aload_0
    aconst_null
    aload_1
    invokespecial java/lang/LinkageError/<init>(Ljava/lang/String;Ljava/lang/Throwable;)V
    return
.end method
