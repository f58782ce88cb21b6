.class public final java/lang/System
.field public static final out Ljava/io/PrintStream;
.field public static final err Ljava/io/PrintStream;

.method static <clinit>()V
    new java/io/PrintStream
    dup
    iconst_1
    invokespecial java/io/PrintStream/<init>(I)V
    putstatic java/lang/System/out Ljava/io/PrintStream;
    new java/io/PrintStream
    dup
    iconst_2
    invokespecial java/io/PrintStream/<init>(I)V
    putstatic java/lang/System/err Ljava/io/PrintStream;
    return
.end method

.method public static native arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
.end method

.method public static native currentTimeMillis()J
.end method

.method public static native identityHashCode(Ljava/lang/Object;)I
.end method

.method public static native nanoTime()J
.end method

.method public static exit(I)V
    iload_0
    invokestatic java/lang/Shutdown/halt0(I)V
    return
.end method


.class java/lang/Shutdown

.method static native halt0(I)V
.end method


; The main thread, which is the only one.
.class public final java/lang/Thread

.method private dispatchUncaughtException(Ljava/lang/Throwable;)V
    getstatic java/lang/System/err Ljava/io/PrintStream;
    ldc "Exception in thread \"main\" "
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    aload_1
    invokevirtual java/lang/Throwable/printStackTrace()V
    return
.end method
