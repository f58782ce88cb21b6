; What a NullPointerException calls a local that has no name.

.class public UnnamedNulls
.field text Ljava/lang/String;

.method <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method static first(Ljava/lang/String;)V
    aload_0
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static afterWide(JLjava/lang/String;)V
    aload_2
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static overwritten(Ljava/lang/String;)V
    aconst_null
    astore_0
    aload_0
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static sometimesOverwritten(Ljava/lang/String;I)V
    iload_1
    ifeq Use
    aconst_null
    astore_0
Use:
    aload_0
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static overwrittenOnEarlierPath(Ljava/lang/String;I)V
    iload_1
    ifne Keep
    aconst_null
    astore_0
    goto Use
Keep:
    nop
Use:
    aload_0
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static outOfScope()V
    .var 0 is gone Ljava/lang/String; from Start to Use
    aconst_null
    astore_0
Start:
    nop
Use:
    aload_0
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static overwrittenLater(Ljava/lang/String;)V
Again:
    aload_0
    invokevirtual java/lang/String/trim()Ljava/lang/String;
    astore_0
    goto Again
.end method

.method static local()V
    aconst_null
    astore_3
    aload_3
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method receiver()V
    aload_0
    getfield UnnamedNulls/text Ljava/lang/String;
    invokevirtual java/lang/String/length()I
    pop
    return
.end method

.method static show(Ljava/lang/Throwable;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/lang/Throwable/getMessage()Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public static main([Ljava/lang/String;)V
    .catch all from first to firstFailed using firstFailed
first:
    aconst_null
    invokestatic UnnamedNulls/first(Ljava/lang/String;)V
    return
firstFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from afterWide to afterWideFailed using afterWideFailed
afterWide:
    lconst_0
    aconst_null
    invokestatic UnnamedNulls/afterWide(JLjava/lang/String;)V
    return
afterWideFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from overwritten to overwrittenFailed using overwrittenFailed
overwritten:
    aconst_null
    invokestatic UnnamedNulls/overwritten(Ljava/lang/String;)V
    return
overwrittenFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from sometimesOverwritten to sometimesOverwrittenFailed using sometimesOverwrittenFailed
sometimesOverwritten:
    aconst_null
    iconst_0
    invokestatic UnnamedNulls/sometimesOverwritten(Ljava/lang/String;I)V
    return
sometimesOverwrittenFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from overwrittenOnEarlierPath to overwrittenOnEarlierPathFailed using overwrittenOnEarlierPathFailed
overwrittenOnEarlierPath:
    aconst_null
    iconst_1
    invokestatic UnnamedNulls/overwrittenOnEarlierPath(Ljava/lang/String;I)V
    return
overwrittenOnEarlierPathFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from outOfScope to outOfScopeFailed using outOfScopeFailed
outOfScope:
    invokestatic UnnamedNulls/outOfScope()V
    return
outOfScopeFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from overwrittenLater to overwrittenLaterFailed using overwrittenLaterFailed
overwrittenLater:
    aconst_null
    invokestatic UnnamedNulls/overwrittenLater(Ljava/lang/String;)V
    return
overwrittenLaterFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from local to localFailed using localFailed
local:
    invokestatic UnnamedNulls/local()V
    return
localFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    .catch all from receiver to receiverFailed using receiverFailed
receiver:
    new UnnamedNulls
    dup
    invokespecial UnnamedNulls/<init>()V
    invokevirtual UnnamedNulls/receiver()V
    return
receiverFailed:
    invokestatic UnnamedNulls/show(Ljava/lang/Throwable;)V
    return
.end method
