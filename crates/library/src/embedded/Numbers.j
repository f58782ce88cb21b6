.class public final java/lang/Integer
.field private final value I

.method <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    iload_1
    putfield java/lang/Integer/value I
    return
.end method

; The boxes of -128 to 127 are shared.
.method public static valueOf(I)Ljava/lang/Integer;
    iload_0
    iload_0
    i2b
    if_icmpne New
    getstatic java/lang/Integer$IntegerCache/cache [Ljava/lang/Integer;
    iload_0
    sipush 128
    iadd
    aaload
    areturn
New:
    new java/lang/Integer
    dup
    iload_0
    invokespecial java/lang/Integer/<init>(I)V
    areturn
.end method

.method public intValue()I
    aload_0
    getfield java/lang/Integer/value I
    ireturn
.end method

.method public toString()Ljava/lang/String;
    aload_0
    getfield java/lang/Integer/value I
    invokestatic java/lang/Integer/toString(I)Ljava/lang/String;
    areturn
.end method

.method public static toString(I)Ljava/lang/String;
    iload_0
    i2l
    invokestatic java/lang/Long/toString(J)Ljava/lang/String;
    areturn
.end method

.method public static toHexString(I)Ljava/lang/String;
    iload_0
    i2l
    ldc2_w 0xffffffff
    land
    bipush 16
    invokestatic java/lang/Long/format(JI)Ljava/lang/String;
    areturn
.end method

; Takes an optional sign and ASCII digits.
.method public static parseInt(Ljava/lang/String;)I
    .var 1 is i I
    .var 2 is value J
    .var 4 is sign I
    aload_0
    invokevirtual java/lang/String/length()I
    ifeq Malformed
    lconst_0
    lstore_2
    iconst_1
    istore_1
    bipush 44                   ; between '+' and '-'
    aload_0
    iconst_0
    invokevirtual java/lang/String/charAt(I)C
    isub
    dup
    istore 4
    invokestatic java/lang/Math/abs(I)I
    iconst_1
    if_icmpeq Signed
    iconst_0
    istore_1
    iconst_1
    istore 4
Signed:
    iload_1
    aload_0
    invokevirtual java/lang/String/length()I
    if_icmpeq Malformed
Next:
    aload_0
    iload_1
    invokevirtual java/lang/String/charAt(I)C
    bipush 48
    isub
    i2c
    dup
    istore 5
    bipush 9
    if_icmpgt Malformed
    lload_2
    ldc2_w 10
    lmul
    iload 5
    iload 4
    imul
    i2l
    ladd
    dup2
    lstore_2
    l2i
    i2l
    lload_2
    lcmp
    ifne Malformed
    iinc 1 1
    iload_1
    aload_0
    invokevirtual java/lang/String/length()I
    if_icmplt Next
    lload_2
    l2i
    ireturn
Malformed:
    new java/lang/NumberFormatException
    dup
    ldc "For input string: \""
    aload_0
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    ldc "\""
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    invokespecial java/lang/NumberFormatException/<init>(Ljava/lang/String;)V
    athrow
.end method


.class java/lang/Integer$IntegerCache
.field static final cache [Ljava/lang/Integer;

.method static <clinit>()V
    sipush 256
    dup
    istore_0
    anewarray java/lang/Integer
Next:
    iinc 0 -1
    dup
    iload_0
    new java/lang/Integer
    dup
    iload_0
    sipush 128
    isub
    invokespecial java/lang/Integer/<init>(I)V
    aastore
    iload_0
    ifgt Next
    putstatic java/lang/Integer$IntegerCache/cache [Ljava/lang/Integer;
    return
.end method


.class public final java/lang/Long

.method public static toString(J)Ljava/lang/String;
    lload_0
    bipush 10
    invokestatic java/lang/Long/format(JI)Ljava/lang/String;
    areturn
.end method

; Fills a buffer from its end. The remainders keep the value's sign, so the least long needs no special case.
.method static format(JI)Ljava/lang/String;
    .var 2 is radix I
    .var 3 is buffer [C
    .var 4 is start I
    lload_0
    lconst_0
    lcmp                        ; waits on the stack for the digits to be done
    bipush 20
    dup
    istore 4
    newarray char
    astore_3
Next:
    iinc 4 -1
    aload_3
    iload 4
    ldc "0123456789abcdef"
    lload_0
    iload_2
    i2l
    lrem
    l2i
    invokestatic java/lang/Math/abs(I)I
    invokevirtual java/lang/String/charAt(I)C
    castore
    lload_0
    iload_2
    i2l
    ldiv
    dup2
    lstore_0
    lconst_0
    lcmp
    ifne Next
    ifge Done
    iinc 4 -1
    aload_3
    iload 4
    bipush 45                   ; '-'
    castore
Done:
    new java/lang/String
    dup
    aload_3
    iload 4
    bipush 20
    iload 4
    isub
    invokespecial java/lang/String/<init>([CII)V
    areturn
.end method


.class public final java/lang/Float

.method public static native floatToRawIntBits(F)I
.end method

.method public static native intBitsToFloat(I)F
.end method

.method public static native toString(F)Ljava/lang/String;
.end method


.class public final java/lang/Double

.method public static native doubleToRawLongBits(D)J
.end method

.method public static native longBitsToDouble(J)D
.end method

.method public static native toString(D)Ljava/lang/String;
.end method
