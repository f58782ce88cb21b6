
.field static x{letter} {array}
.field static y{letter} {array}

; Hashes each element, and gives it a new value.
.method static stir({array})V
    .catch java/lang/ArrayStoreException from Next to Done using Refused
    aload_0
    ifnull Done
    iconst_0
    istore_1
Next:
    iload_1
    aload_0
    arraylength
    if_icmpge Done
    aload_0
    iload_1
    dup2
    {letter}aload
    {note}
    {fresh}
    {letter}astore
    iinc 1 1
    goto Next
Done:
    return
Refused:
    return
.end method
