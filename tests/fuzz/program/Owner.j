
; It makes its own items, as a candidate for object inlining does.
.class public %Owner
.implements java/lang/Cloneable
.field final part L%Item;
.field spare L%Item;
.field cells [I

.method <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    new %Item
    dup
    iload_1
    invokespecial %Item/<init>(I)V
    putfield %Owner/part L%Item;
    aload_0
    new %Item
    dup
    iconst_2
    invokespecial %Item/<init>(I)V
    putfield %Owner/spare L%Item;
    aload_0
    iconst_4
    newarray int
    putfield %Owner/cells [I
    return
.end method

.method static create(I)L%Owner;
    new %Owner
    dup
    iload_0
    invokespecial %Owner/<init>(I)V
    areturn
.end method

.method twin()L%Owner;
    aload_0
    invokespecial java/lang/Object/clone()Ljava/lang/Object;
    checkcast %Owner
    areturn
.end method

; A larger owner, whose children cannot lie where those of the others do.
.class public %Heir
.super %Owner
.field extra J

.method <init>(I)V
    aload_0
    iload_1
    invokespecial %Owner/<init>(I)V
    return
.end method

.method static create(I)L%Owner;
    new %Heir
    dup
    iload_0
    invokespecial %Heir/<init>(I)V
    areturn
.end method

; It owns an owner.
.class public final %Crate
.field final owner L%Owner;

.method <init>(I)V
    aload_0
    invokespecial java/lang/Object/<init>()V
    aload_0
    new %Owner
    dup
    iload_1
    invokespecial %Owner/<init>(I)V
    putfield %Crate/owner L%Owner;
    return
.end method

.method static create(I)L%Crate;
    new %Crate
    dup
    iload_0
    invokespecial %Crate/<init>(I)V
    areturn
.end method
