; `ask` inlines `sides` for as long as Square is not loaded.

.class public Stale
.super java/lang/Object

.method static ask(LStale;)I
    aload_0
    invokevirtual Stale/sides()I
    ireturn
.end method

.method sides()I
    iconst_3
    ireturn
.end method


.class Square
.super Stale

.method sides()I
    iconst_4
    ireturn
.end method
