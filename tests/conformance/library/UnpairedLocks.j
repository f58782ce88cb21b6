; A frame may release only what it has locked, and must release all of that. Each case gets a free object and a locked one.
.bytecode 49.0
.class public UnpairedLocks

.method static leaks(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    return
.end method

.method static leaksAndThrows(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    aconst_null
    athrow
.end method

.method static releasesTheCallers(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_1
    monitorexit
    return
.end method

.method static releasesAnother(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    aload_1
    monitorexit
    return
.end method

.method static losesTheObject(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    aload_1
    astore_0
    aload_0
    monitorexit
    return
.end method

.method static releasesTwice(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    aload_0
    monitorexit
    aload_0
    monitorexit
    return
.end method

.method static handOverHand(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    aload_1
    monitorenter
    aload_0
    monitorexit
    aload_1
    monitorexit
    return
.end method

.method static callsWithNoHandler(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    aload_0
    invokevirtual java/lang/Object/notify()V
    aload_0
    monitorexit
    return
.end method

.method static throwsWithNoHandler(Ljava/lang/Object;Ljava/lang/Object;)V
    aload_0
    monitorenter
    iconst_1
    iconst_0
    idiv
    pop
    aload_0
    monitorexit
    return
.end method

.method static locksInALoop(Ljava/lang/Object;Ljava/lang/Object;)V
    iconst_3
    istore_2
Up:
    aload_0
    monitorenter
    iinc 2 -1
    iload_2
    ifgt Up
Down:
    aload_0
    monitorexit
    iinc 2 1
    iload_2
    iconst_3
    if_icmplt Down
    return
.end method

.method static catchesItsOwnReturn(Ljava/lang/Object;Ljava/lang/Object;)V
    .catch java/lang/IllegalMonitorStateException from Leave to Caught using Caught
    aload_0
    monitorenter
Leave:
    return
Caught:
    pop
    aload_0
    monitorexit
    return
.end method

.method static synchronized dropsItsMethodsLock(Ljava/lang/Object;Ljava/lang/Object;)V
    ldc class UnpairedLocks
    monitorexit
    return
.end method

.method static synchronized retakesItsMethodsLock(Ljava/lang/Object;Ljava/lang/Object;)V
    ldc class UnpairedLocks
    dup
    monitorexit
    monitorenter
    return
.end method

; Runs a case until it is hot, and prints its last outcome and what is locked then.
.method static try(Ljava/lang/reflect/Method;)V
    .catch java/lang/reflect/InvocationTargetException from Call to Called using Threw
    .catch all from Call to Unlock using Failed
    new java/lang/Object
    dup
    invokespecial java/lang/Object/<init>()V
    astore_1
    sipush 300
    istore_2
    aload_0
    monitorenter
Call:
    aload_0
    aconst_null
    iconst_2
    anewarray java/lang/Object
    dup
    iconst_0
    aload_1
    aastore
    dup
    iconst_1
    aload_0
    aastore
    invokevirtual java/lang/reflect/Method/invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;
Called:
    goto Again
Threw:
    invokevirtual java/lang/Throwable/getCause()Ljava/lang/Throwable;
Again:
    astore_3
    iinc 2 -1
    iload_2
    ifgt Call
    aload_0
    invokevirtual java/lang/reflect/Method/getName()Ljava/lang/String;
    invokestatic UnpairedLocks/show(Ljava/lang/Object;)V
    aload_3
    invokestatic UnpairedLocks/show(Ljava/lang/Object;)V
    aload_1
    invokestatic UnpairedLocks/showHeld(Ljava/lang/Object;)V
    aload_0
    invokestatic UnpairedLocks/showHeld(Ljava/lang/Object;)V
    ldc class UnpairedLocks
    invokestatic UnpairedLocks/showHeld(Ljava/lang/Object;)V
Unlock:
    aload_0
    monitorexit
    return
Failed:
    aload_0
    monitorexit
    athrow
.end method

.method static show(Ljava/lang/Object;)V
    getstatic java/lang/System/out Ljava/io/PrintStream;
    aload_0
    invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
    return
.end method

.method static showHeld(Ljava/lang/Object;)V
    aload_0
    invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
    invokestatic java/lang/Boolean/valueOf(Z)Ljava/lang/Boolean;
    invokestatic UnpairedLocks/show(Ljava/lang/Object;)V
    return
.end method

.method static run(Ljava/lang/String;)V
    ldc class UnpairedLocks
    aload_0
    iconst_2
    anewarray java/lang/Class
    dup
    ldc class java/lang/Object
    invokestatic java/util/Arrays/fill([Ljava/lang/Object;Ljava/lang/Object;)V
    invokevirtual java/lang/Class/getDeclaredMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;
    invokestatic UnpairedLocks/try(Ljava/lang/reflect/Method;)V
    return
.end method

.method public static main([Ljava/lang/String;)V
    ldc "leaks"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "leaksAndThrows"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "releasesTheCallers"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "releasesAnother"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "losesTheObject"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "releasesTwice"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "handOverHand"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "callsWithNoHandler"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "throwsWithNoHandler"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "locksInALoop"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "catchesItsOwnReturn"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "dropsItsMethodsLock"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    ldc "retakesItsMethodsLock"
    invokestatic UnpairedLocks/run(Ljava/lang/String;)V
    return
.end method
