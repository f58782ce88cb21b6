; Writes UTF-8 straight to a file descriptor.
.class public java/io/PrintStream
.field private final out Ljava/io/FileOutputStream;

.method public <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    new java/io/FileOutputStream
    dup
    iload_1
    invokespecial java/io/FileOutputStream/<init>(I)V
    putfield java/io/PrintStream/out Ljava/io/FileOutputStream;
    return
.end method

.method public flush()V
    return
.end method

.method public print(Ljava/lang/String;)V
    aload_0
    getfield java/io/PrintStream/out Ljava/io/FileOutputStream;
    aload_1
    invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
    invokevirtual java/lang/String/getBytes()[B
    invokevirtual java/io/FileOutputStream/write([B)V
    return
.end method

.method public println(Ljava/lang/String;)V
    aload_0
    aload_1
    invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
    ldc "\n"
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println()V
    aload_0
    ldc "\n"
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public print(Ljava/lang/Object;)V
    aload_0
    aload_1
    invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(Ljava/lang/Object;)V
    aload_0
    aload_1
    invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public print(Z)V
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(Z)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(Z)V
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(Z)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public print(C)V
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(C)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(C)V
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(C)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public print(I)V
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(I)V
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public print(J)V
    aload_0
    lload_1
    invokestatic java/lang/String/valueOf(J)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(J)V
    aload_0
    lload_1
    invokestatic java/lang/String/valueOf(J)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public print(F)V
    aload_0
    fload_1
    invokestatic java/lang/String/valueOf(F)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(F)V
    aload_0
    fload_1
    invokestatic java/lang/String/valueOf(F)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public print(D)V
    aload_0
    dload_1
    invokestatic java/lang/String/valueOf(D)Ljava/lang/String;
    invokevirtual java/io/PrintStream/print(Ljava/lang/String;)V
    return
.end method

.method public println(D)V
    aload_0
    dload_1
    invokestatic java/lang/String/valueOf(D)Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method


.class public java/io/FileOutputStream
.field private final fd Ljava/io/FileDescriptor;

.method <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    new java/io/FileDescriptor
    dup
    invokespecial java/io/FileDescriptor/<init>()V
    dup
    iload_1
    putfield java/io/FileDescriptor/fd I
    putfield java/io/FileOutputStream/fd Ljava/io/FileDescriptor;
    return
.end method

.method private native writeBytes([BIIZ)V
.end method

.method public write([B)V
    aload_0
    aload_1
    iconst_0
    aload_1
    arraylength
    iconst_0
    invokevirtual java/io/FileOutputStream/writeBytes([BIIZ)V
    return
.end method


.class public final java/io/FileDescriptor
.field fd I

.method public <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method
