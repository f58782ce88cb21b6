; Call sites and constants with bootstrap methods of their own, which javac never emits.
.bytecode 55.0
.class public DynamicLinkage
.super java/lang/Object

.method static show(Ljava/lang/Object;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    return
.end method

; Prints its static arguments, and links the site to the first of them.
.method static varargs link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;
    aload_3
    invokestatic java/util/Arrays/toString([Ljava/lang/Object;)Ljava/lang/String;
    invokestatic DynamicLinkage/show(Ljava/lang/Object;)V
    new java/lang/invoke/MutableCallSite
    dup
    aload_3
    iconst_0
    aaload
    checkcast java/lang/invoke/MethodHandle
    invokespecial java/lang/invoke/MutableCallSite/<init>(Ljava/lang/invoke/MethodHandle;)V
    areturn
.end method

.method static nameLength(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)J
    aload_1
    invokestatic DynamicLinkage/show(Ljava/lang/Object;)V
    aload_1
    invokevirtual java/lang/String/length()I
    i2l
    lreturn
.end method

.method static larger(J)V
    lload_0
    ldc2_w dynamic seven J DynamicLinkage/nameLength(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)J { }
    invokedynamic pick(JJ)J DynamicLinkage/link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite; { methodhandle invokestatic java/lang/Math/max(JJ)J 1 2.5 "text" class java/lang/String methodtype (I)V }
    invokestatic java/lang/Long/valueOf(J)Ljava/lang/Long;
    invokestatic DynamicLinkage/show(Ljava/lang/Object;)V
    return
.end method

; The bootstrap method returns a site of the wrong type. It runs once, and the site fails each time.
.method static broken()V
    .catch java/lang/BootstrapMethodError from Try to Failed using Failed
Try:
    invokedynamic wrong()V DynamicLinkage/link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite; { methodhandle invokestatic java/lang/Math/abs(I)I }
    return
Failed:
    .frame locals stack java/lang/BootstrapMethodError
    invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
    invokestatic DynamicLinkage/show(Ljava/lang/Object;)V
    return
.end method

.method public static main([Ljava/lang/String;)V
    lconst_1
    invokestatic DynamicLinkage/larger(J)V
    ldc2_w 9
    invokestatic DynamicLinkage/larger(J)V
    ldc dynamic nothing Ljava/lang/String; java/lang/invoke/ConstantBootstraps/nullConstant(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object; { }
    invokestatic DynamicLinkage/show(Ljava/lang/Object;)V
    ldc methodhandle getstatic java/lang/System/out Ljava/io/PrintStream;
    invokestatic DynamicLinkage/show(Ljava/lang/Object;)V
    invokestatic DynamicLinkage/broken()V
    invokestatic DynamicLinkage/broken()V
    return
.end method
