; The verifier lets any object pass for an interface, so each call must check it against the interface that the call
; names, even when a superinterface declares the method. An array that only its length is asked of must still fit in the heap.
; HotSpot 25's compiled code does not always throw these, so `java` interprets.
; options: -XX:-UseCompiler

.class public WrongReceivers

.method static call(LNarrow;)I
    aload_0
    invokeinterface Narrow/value()I
    ireturn
.end method

.method static lengthOf(I)I
    iload_0
    newarray long
    arraylength
    ireturn
.end method

.method static show(Ljava/lang/Throwable;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    return
.end method

.method public static main([Ljava/lang/String;)V
    .catch java/lang/IncompatibleClassChangeError from Call to Allocate using Refused
    .catch java/lang/OutOfMemoryError from Allocate to Done using TooLarge
    new Both
    dup
    invokespecial Both/<init>()V
    astore_0
    ldc 300000
    istore_1
Warm:
    aload_0
    invokestatic WrongReceivers/call(LNarrow;)I
    invokestatic WrongReceivers/lengthOf(I)I
    pop
    iinc 1 -1
    iload_1
    ifgt Warm
Call:
    new OnlyWide
    dup
    invokespecial OnlyWide/<init>()V
    invokestatic WrongReceivers/call(LNarrow;)I
    pop
Allocate:
    ldc 100000000
    invokestatic WrongReceivers/lengthOf(I)I
    pop
Done:
    return
Refused:
    invokestatic WrongReceivers/show(Ljava/lang/Throwable;)V
    goto Allocate
TooLarge:
    invokestatic WrongReceivers/show(Ljava/lang/Throwable;)V
    return
.end method


.interface abstract Wide
.method public abstract value()I
.end method


.interface abstract Narrow
.implements Wide


.class OnlyWide
.implements Wide

.method <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method public value()I
    iconst_1
    ireturn
.end method


.class Both
.super OnlyWide
.implements Narrow

.method <init>()V
    aload_0
    invokespecial OnlyWide/<init>()V
    return
.end method
