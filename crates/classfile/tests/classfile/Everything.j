.bytecode 61.0
.source Everything.java
.class public pkg/Everything
.super java/lang/Object
.implements java/lang/Runnable
.signature "<T:Ljava/lang/Object;>Ljava/lang/Object;Ljava/lang/Runnable;"
.nestmember pkg/Everything$Part
.permits pkg/Everything$Part
.inner class static final Part inner pkg/Everything$Part outer pkg/Everything
.enclosing method pkg/Outer/make()V
.deprecated
.runtime_visible_annotation
    .annotation "Lpkg/Note;"
        .elem .int_kind "count" 3
        .elem .enum_kind "unit" "Lpkg/Unit;" "METRE"
        .elem .arr_kind "tags"
            .elem .str_kind "" "first"
        .end .arr_elem
    .end .annotation
.end .annotation_attr
.component size I

.field public static final LEAST J = -9223372036854775808
.field static final RATIO F = 0.1
.field static final GREETING Ljava/lang/String; = "naïve \u0000 \ud800 😀 \"q\"\n"
.field private volatile "two words" [[D

.method public native run()V
    .throws java/io/IOException
.end method

.method static operands(IJ)Ljava/lang/Object;
    .parameter 0x10 key
    .parameter 0
    .var 0 is key I from Start to End
    .catch java/lang/Error from Start to End using Handler
    .catch all from Start to End using Handler
Start:
    .line 7
    bipush -128
    sipush 32767
    multianewarray [[[I 2
    astore 300
    iinc 0 -200
    ldc 1.5
    ldc_w class [I
    pop2
    ldc2_w -0.0
    ldc2_w +DoubleNaN
    dcmpl
    newarray boolean
    instanceof java/lang/Cloneable
    tableswitch -1
        Sparse
        Constants
        default : Calls
Sparse:
    .frame locals int long
    iload_0
    lookupswitch
        100 : Calls
        -5 : Constants
        default : Calls
Constants:
    .frame same
    ldc methodtype (I)V
    ldc methodhandle getstatic java/lang/System/out Ljava/io/PrintStream;
    ldc2_w dynamic answer J pkg/Boot/constant()J { 1 2L 3.0F "four" dynamic inner I pkg/Boot/constant()I }
    pop2
    pop2
    goto_w Calls
Calls:
    .frame same
    .line 9
    invokedynamic get()Ljava/util/List; pkg/Boot/site()V { class pkg/Everything }
    invokeinterface java/util/List/size()I
    putstatic pkg/Other/count I
    invokestatic interface java/util/List/of()Ljava/util/List;
End:
    areturn
Handler:
    .frame same stack java/lang/Throwable
    athrow
.end method
