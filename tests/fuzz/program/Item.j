
.interface public %Shape
.method public abstract area(I)I
.end method

.class public %Failure
.super java/lang/RuntimeException
.field final code I

.method <init>(I)V
    aload_0
    invokespecial java/lang/RuntimeException/<init>()V
    aload_0
    iload_1
    putfield %Failure/code I
    return
.end method

.class public %Item
.implements java/lang/Cloneable
.implements %Shape
.field f I
.field g I
.field b B
.field c C
.field k J
.field u F
.field d D
.field next L%Item;
.field volatile v I
.field final fixed I

.method <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    iload_1
    putfield %Item/f I
    aload_0
    iload_1
    putfield %Item/fixed I
    return
.end method

.method <init>(IL%Item;)V
    aload_0
    iload_1
    invokespecial %Item/<init>(I)V
    aload_0
    aload_2
    putfield %Item/next L%Item;
    return
.end method

.method <init>(L%Item;)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    aload_1
    getfield %Item/f I
    putfield %Item/f I
    aload_0
    aload_1
    getfield %Item/g I
    putfield %Item/g I
    aload_0
    aload_1
    getfield %Item/b B
    putfield %Item/b B
    aload_0
    aload_1
    getfield %Item/c C
    putfield %Item/c C
    aload_0
    aload_1
    getfield %Item/k J
    putfield %Item/k J
    aload_0
    aload_1
    getfield %Item/u F
    putfield %Item/u F
    aload_0
    aload_1
    getfield %Item/d D
    putfield %Item/d D
    aload_0
    aload_1
    getfield %Item/next L%Item;
    putfield %Item/next L%Item;
    aload_0
    aload_1
    getfield %Item/fixed I
    putfield %Item/fixed I
    return
.end method

.method final twin()L%Item;
    aload_0
    invokespecial java/lang/Object/clone()Ljava/lang/Object;
    checkcast %Item
    areturn
.end method
