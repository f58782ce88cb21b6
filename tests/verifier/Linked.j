; What the cases of `Cases.txt` and `Linkage.txt` refer to.
.bytecode 61
.class public lib/Base
.field public open I
.field public final fixed I
.field protected guarded I
.field local I
.field private secret I
.field public static shared I
.field public static final constant I

.method public <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method protected <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method public static make()Llib/Base;
    new lib/Base
    dup
    invokespecial lib/Base/<init>()V
    areturn
.end method

.method public open()V
    return
.end method

.method public final fixed()V
    return
.end method

.method protected guarded()V
    return
.end method

.method protected static guardedStatic()V
    return
.end method

.method final local()V
    return
.end method

.method private secret()V
    return
.end method

.method public native unbound()V
.end method


.class public lib/Derived
.super lib/Base

.class public final lib/Final

.class lib/Local
.field public static shared I

.interface abstract lib/LocalTask

.bytecode 61
.class public lib/Sealed
.permits lib/Derived

.class public lib/Orphan
.super lib/Absent

.class public lib/Chicken
.super lib/Egg

.class public lib/Egg
.super lib/Chicken


.class public abstract lib/Abstract

.method public <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method public abstract run()V
.end method


.class public lib/Failing
.field public static shared I

.method static <clinit>()V
    aconst_null
    athrow
.end method


.class public lib/Unverifiable
.field public static shared I

.method static f()I
    fconst_0
    ireturn
.end method


.bytecode 61
.interface public abstract lib/Task
.field public static final constant I

.method public abstract run()V
.end method

.method public static help()V
    return
.end method


.bytecode 61
.interface public abstract lib/Left

.method public run()V
    return
.end method


.bytecode 61
.interface public abstract lib/Right

.method public run()V
    return
.end method
