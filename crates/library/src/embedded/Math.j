.class public final java/lang/Math

.method public static min(II)I
    iload_0
    iload_1
    if_icmple First
    iload_1
    ireturn
First:
    iload_0
    ireturn
.end method

.method public static max(II)I
    iload_0
    iload_1
    if_icmpge First
    iload_1
    ireturn
First:
    iload_0
    ireturn
.end method

.method public static abs(I)I
    iload_0
    iload_0
    ineg
    invokestatic java/lang/Math/max(II)I
    ireturn
.end method

.method public static min(JJ)J
    lload_0
    lload_2
    lcmp
    ifle First
    lload_2
    lreturn
First:
    lload_0
    lreturn
.end method

.method public static max(JJ)J
    lload_0
    lload_2
    lcmp
    ifge First
    lload_2
    lreturn
First:
    lload_0
    lreturn
.end method

.method public static abs(J)J
    lload_0
    lload_0
    lneg
    invokestatic java/lang/Math/max(JJ)J
    lreturn
.end method

.method public static abs(D)D
    dload_0
    invokestatic java/lang/Double/doubleToRawLongBits(D)J
    ldc2_w 0x7fffffffffffffff
    land
    invokestatic java/lang/Double/longBitsToDouble(J)D
    dreturn
.end method

.method public static sqrt(D)D
    dload_0
    invokestatic java/lang/StrictMath/sqrt(D)D
    dreturn
.end method

.method public static sin(D)D
    dload_0
    invokestatic java/lang/StrictMath/sin(D)D
    dreturn
.end method

.method public static cos(D)D
    dload_0
    invokestatic java/lang/StrictMath/cos(D)D
    dreturn
.end method

.method public static log(D)D
    dload_0
    invokestatic java/lang/StrictMath/log(D)D
    dreturn
.end method


.class public final java/lang/StrictMath

.method public static native sqrt(D)D
.end method

.method public static native sin(D)D
.end method

.method public static native cos(D)D
.end method

.method public static native log(D)D
.end method
