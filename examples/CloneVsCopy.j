; Is clone() slower than a copy constructor? The compiler turns both into an allocation and two field copies. Neither
; copy outlives its turn of the loop, so escape analysis then removes the allocations too.
;
;     cortado explain --method 'CloneVsCopy.by*' examples/CloneVsCopy.j
;     cortado bench --disable escape examples/CloneVsCopy.j

.class public CloneVsCopy
.super java/lang/Object

; for (int i = 1000; i > 0; i--) { Point copy = point.twin(); copy.x = i; total += copy.sum(); }
.method static byClone(LPoint;)I
    iconst_0
    istore_1
    sipush 1000
    istore_2
Loop:
    aload_0
    invokevirtual Point/twin()LPoint;
    dup
    iload_2
    putfield Point/x I
    invokevirtual Point/sum()I
    iload_1
    iadd
    istore_1
    iinc 2 -1
    iload_2
    ifgt Loop
    iload_1
    ireturn
.end method

; The same, with new Point(point.x, point.y).
.method static byConstructor(LPoint;)I
    iconst_0
    istore_1
    sipush 1000
    istore_2
Loop:
    new Point
    dup
    aload_0
    getfield Point/x I
    aload_0
    getfield Point/y I
    invokespecial Point/<init>(II)V
    dup
    iload_2
    putfield Point/x I
    invokevirtual Point/sum()I
    iload_1
    iadd
    istore_1
    iinc 2 -1
    iload_2
    ifgt Loop
    iload_1
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    new Point
    dup
    iconst_3
    iconst_4
    invokespecial Point/<init>(II)V
    astore_1

    ldc 3000
    istore_2
Clones:
    aload_1
    invokestatic CloneVsCopy/byClone(LPoint;)I
    istore_3
    iinc 2 -1
    iload_2
    ifgt Clones
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_3
    invokevirtual java/io/PrintStream/println(I)V

    ldc 3000
    istore_2
Copies:
    aload_1
    invokestatic CloneVsCopy/byConstructor(LPoint;)I
    istore_3
    iinc 2 -1
    iload_2
    ifgt Copies
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_3
    invokevirtual java/io/PrintStream/println(I)V
    return
.end method


.class final Point
.super java/lang/Object
.implements java/lang/Cloneable
.field x I
.field y I

.method <init>(II)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    iload_1
    putfield Point/x I
    aload_0
    iload_2
    putfield Point/y I
    return
.end method

.method twin()LPoint;
    aload_0
    invokespecial java/lang/Object/clone()Ljava/lang/Object;
    checkcast Point
    areturn
.end method

.method sum()I
    aload_0
    getfield Point/x I
    aload_0
    getfield Point/y I
    iadd
    ireturn
.end method
