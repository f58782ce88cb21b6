; Loops over an array: the sieve of Eratosthenes. The method is called once, so it enters machine code in the middle
; of a loop, by on-stack replacement.
;
;     cortado explain --method Sieve.countPrimes examples/Sieve.j

.class public Sieve
.super java/lang/Object

.method static countPrimes(I)I
    .var 0 is limit I
    .var 1 is composite [Z
    .var 2 is count I
    .var 3 is n I
    .var 4 is multiple I
    iload_0
    newarray boolean
    astore_1
    iconst_0
    istore_2
    iconst_2
    istore_3
Candidate:                      ; for (n = 2; n < limit; n++)
    iload_3
    iload_0
    if_icmpge Done
    aload_1
    iload_3
    baload
    ifne Next                   ;     if (!composite[n]) {
    iinc 2 1                    ;         count++;
    iload_3
    istore 4
CrossOut:                       ;         for (multiple = n; multiple < limit; multiple += n)
    iload 4
    iload_0
    if_icmpge Next
    aload_1
    iload 4
    iconst_1
    bastore                     ;             composite[multiple] = true;
    iload 4
    iload_3
    iadd
    istore 4
    goto CrossOut               ;     }
Next:
    iinc 3 1
    goto Candidate
Done:
    iload_2
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc 5000000
    invokestatic Sieve/countPrimes(I)I
    invokevirtual java/io/PrintStream/println(I)V
    return
.end method
