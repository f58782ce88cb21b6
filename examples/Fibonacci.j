; Recursion. The compiler inlines fib into itself, and the calls that remain go straight to machine code.
;
;     cortado dump --method Fibonacci.fib examples/Fibonacci.j
;     cortado bench examples/Fibonacci.j

.class public Fibonacci
.super java/lang/Object

; static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
.method static fib(I)I
    iload_0
    iconst_2
    if_icmpge Recurse
    iload_0
    ireturn
Recurse:
    iload_0
    iconst_1
    isub
    invokestatic Fibonacci/fib(I)I
    iload_0
    iconst_2
    isub
    invokestatic Fibonacci/fib(I)I
    iadd
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    bipush 35
    invokestatic Fibonacci/fib(I)I
    invokevirtual java/io/PrintStream/println(I)V
    return
.end method
