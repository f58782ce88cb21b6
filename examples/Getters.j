; Is a getter slower than a field? All three loops below compile to the same machine code, with no call in it.
;
;     cortado dump --method 'Getters.*Getter' examples/Getters.j
;     cortado bench --disable inline examples/Getters.j

.class public Getters
.super java/lang/Object

; for (int i = 0; i < 1000; i++) sum += box.value ^ i;
.method static rawField(LBox;)I
    iconst_0
    istore_1
    iconst_0
    istore_2
Loop:
    iload_1
    aload_0
    getfield Box/value I
    iload_2
    ixor
    iadd
    istore_1
    iinc 2 1
    iload_2
    sipush 1000
    if_icmplt Loop
    iload_1
    ireturn
.end method

; A final method can have no override, so it is inlined outright.
.method static finalGetter(LBox;)I
    iconst_0
    istore_1
    iconst_0
    istore_2
Loop:
    iload_1
    aload_0
    invokevirtual Box/getFinal()I
    iload_2
    ixor
    iadd
    istore_1
    iinc 2 1
    iload_2
    sipush 1000
    if_icmplt Loop
    iload_1
    ireturn
.end method

; This one could be overridden, but no loaded class does so. The compiler inlines it, and notes what it assumed.
.method static inheritedGetter(LBox;)I
    iconst_0
    istore_1
    iconst_0
    istore_2
Loop:
    iload_1
    aload_0
    invokevirtual Box/get()I
    iload_2
    ixor
    iadd
    istore_1
    iinc 2 1
    iload_2
    sipush 1000
    if_icmplt Loop
    iload_1
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    new GiftBox
    dup
    invokespecial GiftBox/<init>()V
    dup
    astore_1
    bipush 42
    putfield Box/value I

    ldc 10000
    istore_2
Raw:
    aload_1
    invokestatic Getters/rawField(LBox;)I
    istore_3
    iinc 2 -1
    iload_2
    ifgt Raw
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_3
    invokevirtual java/io/PrintStream/println(I)V

    ldc 10000
    istore_2
Final:
    aload_1
    invokestatic Getters/finalGetter(LBox;)I
    istore_3
    iinc 2 -1
    iload_2
    ifgt Final
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_3
    invokevirtual java/io/PrintStream/println(I)V

    ldc 10000
    istore_2
Inherited:
    aload_1
    invokestatic Getters/inheritedGetter(LBox;)I
    istore_3
    iinc 2 -1
    iload_2
    ifgt Inherited
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_3
    invokevirtual java/io/PrintStream/println(I)V
    return
.end method


.class Box
.super java/lang/Object
.field value I

.method <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method final getFinal()I
    aload_0
    getfield Box/value I
    ireturn
.end method

.method get()I
    aload_0
    getfield Box/value I
    ireturn
.end method


.class GiftBox
.super Box

.method <init>()V
    aload_0
    invokespecial Box/<init>()V
    return
.end method
