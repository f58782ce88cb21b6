; As in the JDK, `value` holds a byte for each character when all are Latin-1 (coder 0),
; and otherwise two, low byte first (coder 1).
.class public final java/lang/String
.implements java/io/Serializable
.field private final value [B
.field private final coder B
.field private hash I
.field private hashIsZero Z

.method public <init>([CII)V
    .var 2 is offset I
    .var 3 is count I
    .var 4 is i I
    .var 5 is coder I
    .var 6 is bytes [B
    aload_0
    invokespecial java/lang/Object/<init>()V
    iconst_0
    istore 5
Restart:
    iload_3
    iload 5
    ishl
    newarray byte
    astore 6
    iconst_m1
    istore 4
Next:
    iinc 4 1
    iload 4
    iload_3
    if_icmpge Done
    aload_1
    iload_2
    iload 4
    iadd
    caload
    istore 7
    aload 6
    iload 4
    iload 5
    ishl
    iload 7
    bastore
    iload 7
    sipush 256
    if_icmplt Next
    iload 5
    ifeq Widen
    aload 6
    iload 4
    iconst_1
    ishl
    iconst_1
    iadd
    iload 7
    bipush 8
    ishr
    bastore
    goto Next
Widen:
    iconst_1
    istore 5
    goto Restart
Done:
    aload_0
    aload 6
    putfield java/lang/String/value [B
    aload_0
    iload 5
    putfield java/lang/String/coder B
    return
.end method

.method public native intern()Ljava/lang/String;
.end method

; UTF-8. The JDK encodes in Java, where this library saves the space.
.method public native getBytes()[B
.end method

.method public toString()Ljava/lang/String;
    aload_0
    areturn
.end method

.method public length()I
    aload_0
    getfield java/lang/String/value [B
    arraylength
    aload_0
    getfield java/lang/String/coder B
    ishr
    ireturn
.end method

.method public charAt(I)C
    iload_1
    iflt Outside
    iload_1
    aload_0
    invokevirtual java/lang/String/length()I
    if_icmpge Outside
    aload_0
    getfield java/lang/String/value [B
    iload_1
    aload_0
    getfield java/lang/String/coder B
    ishl
    dup2
    baload
    sipush 255
    iand
    aload_0
    getfield java/lang/String/coder B
    ifeq Done
    istore_2
    iconst_1
    iadd
    baload
    bipush 8
    ishl
    iload_2
    ior
    i2c
    ireturn
Done:
    ireturn
Outside:
    new java/lang/StringIndexOutOfBoundsException
    dup
    ldc "String index out of range: "
    iload_1
    invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    invokespecial java/lang/StringIndexOutOfBoundsException/<init>(Ljava/lang/String;)V
    athrow
.end method

.method public hashCode()I
    iconst_0
    iconst_0
    istore_1
Next:
    iload_1
    aload_0
    invokevirtual java/lang/String/length()I
    if_icmpge Done
    bipush 31
    imul
    aload_0
    iload_1
    invokevirtual java/lang/String/charAt(I)C
    iadd
    iinc 1 1
    goto Next
Done:
    ireturn
.end method

.method public equals(Ljava/lang/Object;)Z
    aload_1
    instanceof java/lang/String
    ifeq Different
    aload_1
    checkcast java/lang/String
    dup
    astore_1
    invokevirtual java/lang/String/length()I
    dup
    istore_2
    aload_0
    invokevirtual java/lang/String/length()I
    if_icmpne Different
Next:
    iload_2
    ifeq Same
    iinc 2 -1
    aload_0
    iload_2
    invokevirtual java/lang/String/charAt(I)C
    aload_1
    iload_2
    invokevirtual java/lang/String/charAt(I)C
    if_icmpeq Next
Different:
    iconst_0
    ireturn
Same:
    iconst_1
    ireturn
.end method

.method public concat(Ljava/lang/String;)Ljava/lang/String;
    new java/lang/StringBuilder
    dup
    aload_0
    invokespecial java/lang/StringBuilder/<init>(Ljava/lang/String;)V
    aload_1
    invokevirtual java/lang/String/toString()Ljava/lang/String; ; refuses null
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    invokevirtual java/lang/StringBuilder/toString()Ljava/lang/String;
    areturn
.end method

.method public static valueOf(Ljava/lang/Object;)Ljava/lang/String;
    aload_0
    ifnull Null
    aload_0
    invokevirtual java/lang/Object/toString()Ljava/lang/String;
    areturn
Null:
    ldc "null"
    areturn
.end method

.method public static valueOf(Z)Ljava/lang/String;
    iload_0
    ifeq False
    ldc "true"
    areturn
False:
    ldc "false"
    areturn
.end method

.method public static valueOf(C)Ljava/lang/String;
    new java/lang/StringBuilder
    dup
    invokespecial java/lang/StringBuilder/<init>()V
    iload_0
    invokevirtual java/lang/StringBuilder/append(C)Ljava/lang/StringBuilder;
    invokevirtual java/lang/StringBuilder/toString()Ljava/lang/String;
    areturn
.end method

.method public static valueOf(I)Ljava/lang/String;
    iload_0
    invokestatic java/lang/Integer/toString(I)Ljava/lang/String;
    areturn
.end method

.method public static valueOf(J)Ljava/lang/String;
    lload_0
    invokestatic java/lang/Long/toString(J)Ljava/lang/String;
    areturn
.end method

.method public static valueOf(F)Ljava/lang/String;
    fload_0
    invokestatic java/lang/Float/toString(F)Ljava/lang/String;
    areturn
.end method

.method public static valueOf(D)Ljava/lang/String;
    dload_0
    invokestatic java/lang/Double/toString(D)Ljava/lang/String;
    areturn
.end method
