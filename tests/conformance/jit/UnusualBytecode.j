; Bytecode that javac never writes: a cycle with two ways in, a loop with operands on the stack, a loop that is tested
; at its bottom, and stores and returns that must drop high bits.
.class public UnusualBytecode
.super java/lang/Object
.field static flag Z

.method static twoEntries(I)I
    .limit stack 3
    .limit locals 2
    iconst_0
    istore_1
    iload_0
    sipush 20000
    if_icmplt Second
    iload_0
    iconst_1
    iand
    ifeq Second
First:
    iinc 1 3
Second:
    iload_1
    iload_0
    ixor
    istore_1
    iload_0
    iconst_2
    ishr
    dup
    istore_0
    ifne First
    iload_1
    ireturn
.end method

.method static lowByte(I)B
    .limit stack 1
    .limit locals 1
    iload_0
    ireturn
.end method

.method static lowBit(I)Z
    .limit stack 1
    .limit locals 1
    iload_0
    ireturn
.end method

.method static truncations(I[Z)I
    .limit stack 3
    .limit locals 2
    iload_0
    putstatic UnusualBytecode/flag Z
    aload_1
    iconst_0
    iload_0
    bastore
    aload_1
    iconst_0
    baload
    getstatic UnusualBytecode/flag Z
    iadd
    iload_0
    invokestatic UnusualBytecode/lowByte(I)B
    iadd
    iload_0
    invokestatic UnusualBytecode/lowBit(I)Z
    iadd
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    .limit stack 6
    .limit locals 3
    iconst_1
    newarray boolean
    astore_2
    getstatic java/lang/System/out Ljava/io/PrintStream;
    lconst_0
    iconst_0
    istore_1
    goto Test
Body:
    ldc2_w 31
    lmul
    iload_1
    invokestatic UnusualBytecode/twoEntries(I)I
    iload_1
    aload_2
    invokestatic UnusualBytecode/truncations(I[Z)I
    iadd
    i2l
    ladd
    iinc 1 1
Test:
    iload_1
    ldc 100000
    if_icmplt Body
    invokevirtual java/io/PrintStream/println(J)V
    return
.end method
