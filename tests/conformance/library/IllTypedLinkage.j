; Bytecode that passes the verifier, and must be stopped when it is linked.

.bytecode 55.0
.class public IllTypedLinkage
.super java/lang/Throwable
.nestmember Secretive

.method public <init>()V
    aload_0
    invokespecial java/lang/Throwable/<init>()V
    return
.end method

.method static nothing()V
    return
.end method

.method public static lambdaOfAClass()V
    invokedynamic run()Ljava/lang/String; java/lang/invoke/LambdaMetafactory/metafactory(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite; { methodtype ()V methodhandle invokestatic IllTypedLinkage/nothing()V methodtype ()V }
    invokevirtual java/lang/String/hashCode()I
    pop
    return
.end method

.method public static recordOfAPrivateField()V
    new IllTypedLinkage
    dup
    invokespecial IllTypedLinkage/<init>()V
    invokedynamic hashCode(LIllTypedLinkage;)I java/lang/runtime/ObjectMethods/bootstrap(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object; { class IllTypedLinkage "depth" methodhandle getfield IllTypedLinkage/depth I }
    pop
    return
.end method

.method public static newClass()V
    new java/lang/Class
    pop
    return
.end method

.method public static privateMethodOfAStranger()V
    ldc "stranger"
    invokeinterface Secretive/secret()V 1
    return
.end method

.method public static threadWithAStaticRun()V
    new StaticRun
    dup
    invokespecial StaticRun/<init>()V
    dup
    invokevirtual java/lang/Thread/start()V
    invokevirtual java/lang/Thread/join()V
    return
.end method

.method static attempt(Ljava/lang/String;)V
    .catch java/lang/reflect/InvocationTargetException from Try to Failed using Failed
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
Try:
    ldc class IllTypedLinkage
    aload_0
    aconst_null
    invokevirtual java/lang/Class/getMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;
    aconst_null
    aconst_null
    invokevirtual java/lang/reflect/Method/invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;
    pop
    return
Failed:
    .frame locals stack java/lang/Throwable
    invokevirtual java/lang/Throwable/getCause()Ljava/lang/Throwable;
    invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
    getstatic java/lang/System/out Ljava/io/PrintStream;
    swap
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    return
.end method

.method public static main([Ljava/lang/String;)V
    ldc "recordOfAPrivateField"
    invokestatic IllTypedLinkage/attempt(Ljava/lang/String;)V
    ldc "newClass"
    invokestatic IllTypedLinkage/attempt(Ljava/lang/String;)V
    ldc "privateMethodOfAStranger"
    invokestatic IllTypedLinkage/attempt(Ljava/lang/String;)V
    ldc "lambdaOfAClass"
    invokestatic IllTypedLinkage/attempt(Ljava/lang/String;)V
    ldc "threadWithAStaticRun"
    invokestatic IllTypedLinkage/attempt(Ljava/lang/String;)V
    return
.end method

.bytecode 55.0
.interface abstract Secretive
.super java/lang/Object
.nesthost IllTypedLinkage

.method private secret()V
    return
.end method

.class StaticRun
.super java/lang/Thread

.method <init>()V
    aload_0
    invokespecial java/lang/Thread/<init>()V
    return
.end method

.method public static run()V
    aconst_null
    athrow
.end method
