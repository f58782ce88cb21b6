; An uncommon trap. While Shape is the only class of its kind, the compiled loop has Shape.sides inlined, and no code
; at all for the branch that has never run. Then the branch is taken: the frame goes back to the interpreter in
; mid-loop, Square is loaded, and the loop is compiled again.
;
;     cortado run --log compile,deopt examples/LateOverride.j

.class public LateOverride
.super java/lang/Object

; for (int i = 0; i < 20_000_000; i++) {
;     if (i == 15_000_000) shape = Square.create();
;     sum += shape.sides();
; }
.method static countSides(LShape;)I
    iconst_0
    istore_1
    iconst_0
    istore_2
Loop:
    iload_2
    ldc 15000000
    if_icmpne Count
    invokestatic Square/create()LShape;
    astore_0
Count:
    iload_1
    aload_0
    invokevirtual Shape/sides()I
    iadd
    istore_1
    iinc 2 1
    iload_2
    ldc 20000000
    if_icmplt Loop
    iload_1
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    new Shape
    dup
    invokespecial Shape/<init>()V
    invokestatic LateOverride/countSides(LShape;)I
    invokevirtual java/io/PrintStream/println(I)V
    return
.end method


.class Shape
.super java/lang/Object

.method <init>()V
    aload_0
    invokespecial java/lang/Object/<init>()V
    return
.end method

.method sides()I
    iconst_3
    ireturn
.end method


.class Square
.super Shape

.method <init>()V
    aload_0
    invokespecial Shape/<init>()V
    return
.end method

; If countSides made the Square itself, verifying it would load this class early.
.method static create()LShape;
    new Square
    dup
    invokespecial Square/<init>()V
    areturn
.end method

.method sides()I
    iconst_4
    ireturn
.end method
