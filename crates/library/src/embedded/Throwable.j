.class public java/lang/Throwable
.implements java/io/Serializable
.field private backtrace Ljava/lang/Object;
.field private depth I
.field private stackTrace [Ljava/lang/StackTraceElement;
.field private detailMessage Ljava/lang/String;
.field private cause Ljava/lang/Throwable;

.method public <init>(Ljava/lang/String;Ljava/lang/Throwable;)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    aload_1
    putfield java/lang/Throwable/detailMessage Ljava/lang/String;
    aload_0
    aload_2
    putfield java/lang/Throwable/cause Ljava/lang/Throwable;
    aload_0
    invokevirtual java/lang/Throwable/fillInStackTrace()Ljava/lang/Throwable;
    return
.end method

.method public <init>()V
    aload_0
    aconst_null
    invokespecial java/lang/Throwable/<init>(Ljava/lang/String;)V
    return
.end method

; A throwable that is its own cause has not been given one yet.
.method public <init>(Ljava/lang/String;)V
    aload_0
    aload_1
    aconst_null
    invokespecial java/lang/Throwable/<init>(Ljava/lang/String;Ljava/lang/Throwable;)V
    aload_0
    aload_0
    putfield java/lang/Throwable/cause Ljava/lang/Throwable;
    return
.end method

.method public <init>(Ljava/lang/Throwable;)V
    aload_0
    aconst_null
    aload_1
    ifnull Ready
    pop
    aload_1
    invokevirtual java/lang/Throwable/toString()Ljava/lang/String;
Ready:
    aload_1
    invokespecial java/lang/Throwable/<init>(Ljava/lang/String;Ljava/lang/Throwable;)V
    return
.end method

.method private native fillInStackTrace(I)Ljava/lang/Throwable;
.end method

.method public fillInStackTrace()Ljava/lang/Throwable;
    aload_0
    iconst_0
    invokevirtual java/lang/Throwable/fillInStackTrace(I)Ljava/lang/Throwable;
    areturn
.end method

.method public getMessage()Ljava/lang/String;
    aload_0
    getfield java/lang/Throwable/detailMessage Ljava/lang/String;
    areturn
.end method

.method public getCause()Ljava/lang/Throwable;
    aload_0
    getfield java/lang/Throwable/cause Ljava/lang/Throwable;
    dup
    aload_0
    if_acmpne Done
    aconst_null
    areturn
Done:
    areturn
.end method

.method public initCause(Ljava/lang/Throwable;)Ljava/lang/Throwable;
    aload_0
    aload_1
    putfield java/lang/Throwable/cause Ljava/lang/Throwable;
    aload_0
    areturn
.end method

.method public toString()Ljava/lang/String;
    aload_0
    invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
    invokevirtual java/lang/Class/getName()Ljava/lang/String;
    aload_0
    invokevirtual java/lang/Throwable/getMessage()Ljava/lang/String;
    dup
    astore_1
    ifnull Done
    ldc ": "
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    aload_1
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
Done:
    areturn
.end method

.method public getStackTrace()[Ljava/lang/StackTraceElement;
    aload_0
    aload_0
    getfield java/lang/Throwable/depth I
    invokestatic java/lang/StackTraceElement/of(Ljava/lang/Throwable;I)[Ljava/lang/StackTraceElement;
    areturn
.end method

.method public printStackTrace()V
    getstatic java/lang/System/err Ljava/io/PrintStream;
    dup
    astore_1
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    aload_0
    invokevirtual java/lang/Throwable/getStackTrace()[Ljava/lang/StackTraceElement;
    astore_2
    iconst_0
    istore_3
Next:
    iload_3
    aload_2
    arraylength
    if_icmpge Cause
    aload_1
    ldc "\tat "
    aload_2
    iload_3
    aaload
    invokevirtual java/lang/StackTraceElement/toString()Ljava/lang/String;
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    iinc 3 1
    goto Next
Cause:
    aload_0
    invokevirtual java/lang/Throwable/getCause()Ljava/lang/Throwable;
    dup
    ifnull Done
    aload_1
    ldc "Caused by: "
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    invokevirtual java/lang/Throwable/printStackTrace()V
    return
Done:
    return
.end method


.class public final java/lang/StackTraceElement
.field private declaringClassObject Ljava/lang/Class;
.field private classLoaderName Ljava/lang/String;
.field private moduleName Ljava/lang/String;
.field private moduleVersion Ljava/lang/String;
.field private declaringClass Ljava/lang/String;
.field private methodName Ljava/lang/String;
.field private fileName Ljava/lang/String;
.field private lineNumber I

.method private <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method private static native initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V
.end method

.method static of(Ljava/lang/Throwable;I)[Ljava/lang/StackTraceElement;
    iload_1
    anewarray java/lang/StackTraceElement
Next:
    dup
    iload_1
    ifeq Done
    iinc 1 -1
    iload_1
    new java/lang/StackTraceElement
    dup
    invokespecial java/lang/StackTraceElement/<init>()V
    aastore
    goto Next
Done:
    aload_0
    invokestatic java/lang/StackTraceElement/initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V
    areturn
.end method

.method public toString()Ljava/lang/String;
    new java/lang/StringBuilder
    dup
    aload_0
    getfield java/lang/StackTraceElement/declaringClass Ljava/lang/String;
    invokespecial java/lang/StringBuilder/<init>(Ljava/lang/String;)V
    ldc "."
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    aload_0
    getfield java/lang/StackTraceElement/methodName Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    ldc "("
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    ldc "Native Method"
    aload_0
    getfield java/lang/StackTraceElement/lineNumber I
    bipush -2
    if_icmpeq Place
    pop
    ldc "Unknown Source"
    aload_0
    getfield java/lang/StackTraceElement/fileName Ljava/lang/String;
    ifnull Place
    pop
    aload_0
    getfield java/lang/StackTraceElement/fileName Ljava/lang/String;
    aload_0
    getfield java/lang/StackTraceElement/lineNumber I
    iflt Place
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    ldc ":"
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    aload_0
    getfield java/lang/StackTraceElement/lineNumber I
    invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
Place:
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    ldc ")"
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    invokevirtual java/lang/StringBuilder/toString()Ljava/lang/String;
    areturn
.end method
