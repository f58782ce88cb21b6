.class public Unlucky
.super java/lang/Object

; Counts the failures of this many calls of `missing`.
.method static attempts(I)I
    iconst_0
    istore_1
Loop:
    iload_1
    invokestatic Unlucky/missing()I
    iadd
    istore_1
    iinc 0 -1
    iload_0
    ifgt Loop
    iload_1
    ireturn
.end method

; Every compilation of this has a trap at the class that does not exist.
.method static missing()I
    .catch java/lang/NoClassDefFoundError from Try to Failed using Failed
Try:
    invokestatic Absent/zero()I
    ireturn
Failed:
    pop
    iconst_1
    ireturn
.end method

.method static square(I)I
    iload_0
    iload_0
    imul
    ireturn
.end method
