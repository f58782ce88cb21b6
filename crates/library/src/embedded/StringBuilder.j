.class public final java/lang/StringBuilder
.field private chars [C
.field private count I

.method public <init>()V
    aload_0
    ldc ""
    invokespecial java/lang/StringBuilder/<init>(Ljava/lang/String;)V
    return
.end method

.method public <init>(Ljava/lang/String;)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    aload_1
    invokevirtual java/lang/String/length()I
    bipush 16
    iadd
    newarray char
    putfield java/lang/StringBuilder/chars [C
    aload_0
    aload_1
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    return
.end method

.method public length()I
    aload_0
    getfield java/lang/StringBuilder/count I
    ireturn
.end method

.method public toString()Ljava/lang/String;
    new java/lang/String
    dup
    aload_0
    getfield java/lang/StringBuilder/chars [C
    iconst_0
    aload_0
    getfield java/lang/StringBuilder/count I
    invokespecial java/lang/String/<init>([CII)V
    areturn
.end method

.method public append(C)Ljava/lang/StringBuilder;
    aload_0
    getfield java/lang/StringBuilder/count I
    dup
    istore_2
    aload_0
    getfield java/lang/StringBuilder/chars [C
    arraylength
    if_icmplt HasRoom
    aload_0
    aload_0
    getfield java/lang/StringBuilder/chars [C
    iload_2
    iconst_2
    imul
    invokestatic java/util/Arrays/copyOf([CI)[C
    putfield java/lang/StringBuilder/chars [C
HasRoom:
    aload_0
    getfield java/lang/StringBuilder/chars [C
    iload_2
    iload_1
    castore
    iinc 2 1
    aload_0
    iload_2
    putfield java/lang/StringBuilder/count I
    aload_0
    areturn
.end method

.method public append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    aload_1
    invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
    astore_1
    iconst_0
    istore_2
    aload_0
Next:
    iload_2
    aload_1
    invokevirtual java/lang/String/length()I
    if_icmpge Done
    aload_1
    iload_2
    invokevirtual java/lang/String/charAt(I)C
    invokevirtual java/lang/StringBuilder/append(C)Ljava/lang/StringBuilder;
    iinc 2 1
    goto Next
Done:
    areturn
.end method

.method public append(Ljava/lang/Object;)Ljava/lang/StringBuilder;
    aload_0
    aload_1
    invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    areturn
.end method

.method public append(Z)Ljava/lang/StringBuilder;
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(Z)Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    areturn
.end method

.method public append(I)Ljava/lang/StringBuilder;
    aload_0
    iload_1
    invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    areturn
.end method

.method public append(J)Ljava/lang/StringBuilder;
    aload_0
    lload_1
    invokestatic java/lang/String/valueOf(J)Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    areturn
.end method

.method public append(F)Ljava/lang/StringBuilder;
    aload_0
    fload_1
    invokestatic java/lang/String/valueOf(F)Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    areturn
.end method

.method public append(D)Ljava/lang/StringBuilder;
    aload_0
    dload_1
    invokestatic java/lang/String/valueOf(D)Ljava/lang/String;
    invokevirtual java/lang/StringBuilder/append(Ljava/lang/String;)Ljava/lang/StringBuilder;
    areturn
.end method
