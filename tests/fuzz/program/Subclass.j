
.class public %{class}
.super %{super}

.method static <clinit>()V
    getstatic %Main/r I
    invokestatic %Main/note(I)V
    return
.end method

.method <init>(I)V
    aload_0
    iload_1
    invokespecial %{super}/<init>(I)V
    return
.end method

; If a caller made the item itself, verifying the caller would load this class.
.method static create(I)L%Item;
    new %{class}
    dup
    iload_0
    invokespecial %{class}/<init>(I)V
    areturn
.end method
