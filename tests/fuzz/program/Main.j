
; What follows is the same in every program.

.field static hash I
.field static r I
.field static n I
.field static s I
.field static q L%Item;
.field static pool [L%Item;
.field static escaped L%Item;
.field static owner L%Owner;
.field static crate L%Crate;
.field static box Ljava/lang/Integer;
.field static last Ljava/lang/Throwable;
.field static count I
.field static total J
; What `disturb` changes.
.field static mode I
.field static nBias I
.field static sBias I

.method public static main([Ljava/lang/String;)V
    iconst_4
    anewarray %Item
    putstatic %Main/pool [L%Item;
    iconst_1
    invokestatic %Owner/create(I)L%Owner;
    putstatic %Main/owner L%Owner;
    iconst_2
    invokestatic %Crate/create(I)L%Crate;
    putstatic %Main/crate L%Crate;
    aconst_null
    iconst_0
    invokestatic %Main/setUp(L%Item;I)I
    istore_1
Round:
    iload_1
    invokestatic %Main/round(I)V
    iinc 1 1
    iload_1
    ldc $PERIOD
    irem
    ifne Round
    invokestatic %Main/stirHeap()V
    aconst_null
    iload_1
    invokestatic %Main/disturb(L%Item;I)I
    pop
    iload_1
    ldc $ROUNDS
    if_icmplt Round
    getstatic java/lang/System/out Ljava/io/PrintStream;
    getstatic %Main/hash I
    invokevirtual java/io/PrintStream/println(I)V
    ; Standard error is compared between tiers, but not with `java`, whose library has other frames.
    getstatic %Main/last Ljava/lang/Throwable;
    ifnull Done
    getstatic %Main/last Ljava/lang/Throwable;
    invokevirtual java/lang/Throwable/printStackTrace()V
Done:
    return
.end method

.method static round(I)V
    .catch java/lang/RuntimeException from Call to Called using Thrown
    iload_0
    putstatic %Main/r I
    iload_0
    bipush 7
    imul
    ldc $N_LIMIT
    irem
    getstatic %Main/nBias I
    iadd
    putstatic %Main/n I
    iload_0
    ldc 0x9e3779b9
    imul
    ldc $SHIFT
    ishr
    getstatic %Main/sBias I
    iadd
    putstatic %Main/s I
    getstatic %Main/pool [L%Item;
    iload_0
    iconst_2
    ishr
    iconst_3
    iand
    aaload
    putstatic %Main/q L%Item;
Call:
    getstatic %Main/pool [L%Item;
    iload_0
    iconst_3
    iand
    aaload
    getstatic %Main/s I
    invokestatic %Main/test(L%Item;I)I
    invokestatic %Main/note(I)V
Called:
    return
Thrown:
    invokestatic %Main/note(Ljava/lang/Throwable;)V
    return
.end method

.method static stirHeap()V
    iconst_3
    istore_0
Next:
    getstatic %Main/pool [L%Item;
    iload_0
    aaload
    invokestatic %Main/stir(L%Item;)V
    iinc 0 -1
    iload_0
    ifge Next
    getstatic %Main/escaped L%Item;
    invokestatic %Main/stir(L%Item;)V
    getstatic %Main/count I
    invokestatic %Main/note(I)V
    getstatic %Main/total J
    invokestatic %Main/note(J)V
    invokestatic %Main/stirArrays()V
    return
.end method

; Hashes an item, and renews the fields that would otherwise settle at zero or infinity.
.method static stir(L%Item;)V
    aload_0
    invokestatic %Main/glance(L%Item;)V
    aload_0
    ifnull Done
    aload_0
    getfield %Item/next L%Item;
    invokestatic %Main/glance(L%Item;)V
    aload_0
    getfield %Item/b B
    aload_0
    getfield %Item/c C
    iadd
    aload_0
    getfield %Item/v I
    iadd
    i2l
    aload_0
    getfield %Item/k J
    ladd
    invokestatic %Main/note(J)V
    aload_0
    getfield %Item/d D
    invokestatic %Main/note(D)V
    aload_0
    invokestatic %Main/someInt()I
    dup2
    putfield %Item/f I
    i2d
    putfield %Item/d D
Done:
    return
.end method

.method static glance(L%Item;)V
    aload_0
    ifnull Done
    aload_0
    getfield %Item/f I
    bipush 37
    imul
    aload_0
    getfield %Item/g I
    iadd
    invokestatic %Main/note(I)V
Done:
    return
.end method

; Adds to the hash. No step loses a difference.
.method static note(I)V
    getstatic %Main/hash I
    iload_0
    iadd
    ldc 0x2c1b3c6d
    imul
    dup
    bipush 15
    iushr
    ixor
    iconst_1
    iadd
    putstatic %Main/hash I
    return
.end method

.method static note(J)V
    lload_0
    l2i
    bipush 31
    imul
    lload_0
    bipush 32
    lshr
    l2i
    iadd
    invokestatic %Main/note(I)V
    return
.end method

; Which NaN an operation gives is not specified.
.method static note(D)V
    dload_0
    dload_0
    dcmpl
    ifne Done
    dload_0
    invokestatic java/lang/Double/doubleToRawLongBits(D)J
    invokestatic %Main/note(J)V
Done:
    return
.end method

.method static note(Ljava/lang/Throwable;)V
    aload_0
    putstatic %Main/last Ljava/lang/Throwable;
    aload_0
    instanceof java/lang/NullPointerException
    aload_0
    instanceof java/lang/IndexOutOfBoundsException
    iconst_2
    imul
    iadd
    aload_0
    instanceof java/lang/ArithmeticException
    iconst_3
    imul
    iadd
    invokestatic %Main/note(I)V
    return
.end method

.method static someInt()I
    getstatic %Main/hash I
    ldc $SHIFT
    ishr
    ireturn
.end method

.method static someItem()L%Item;
    getstatic %Main/pool [L%Item;
    getstatic %Main/hash I
    iconst_3
    iand
    aaload
    areturn
.end method

; The opaque methods are never inlined. This one loads a class under its compiled callers.
.method static opaqueSwap(L%Item;)L%Item;
    getstatic %Main/r I
    ldc $LATE_ROUND
    if_icmpne Same
    iconst_5
    invokestatic %Late/create(I)L%Item;
    areturn
Same:
    aload_0
    areturn
.end method

.method static opaqueBump(L%Item;I)I
    aload_0
    dup
    getfield %Item/f I
    dup_x1
    iload_1
    iadd
    putfield %Item/f I
    ireturn
.end method
