.class public java/util/Arrays

.method public static copyOf([BI)[B
    iload_1
    newarray byte
    astore_2
    aload_0
    iconst_0
    aload_2
    iconst_0
    aload_0
    arraylength
    iload_1
    invokestatic java/lang/Math/min(II)I
    invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
    aload_2
    areturn
.end method

.method public static copyOf([CI)[C
    iload_1
    newarray char
    astore_2
    aload_0
    iconst_0
    aload_2
    iconst_0
    aload_0
    arraylength
    iload_1
    invokestatic java/lang/Math/min(II)I
    invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
    aload_2
    areturn
.end method

.method public static copyOf([II)[I
    iload_1
    newarray int
    astore_2
    aload_0
    iconst_0
    aload_2
    iconst_0
    aload_0
    arraylength
    iload_1
    invokestatic java/lang/Math/min(II)I
    invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
    aload_2
    areturn
.end method

.method public static copyOf([JI)[J
    iload_1
    newarray long
    astore_2
    aload_0
    iconst_0
    aload_2
    iconst_0
    aload_0
    arraylength
    iload_1
    invokestatic java/lang/Math/min(II)I
    invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
    aload_2
    areturn
.end method

.method public static copyOf([DI)[D
    iload_1
    newarray double
    astore_2
    aload_0
    iconst_0
    aload_2
    iconst_0
    aload_0
    arraylength
    iload_1
    invokestatic java/lang/Math/min(II)I
    invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
    aload_2
    areturn
.end method

.method public static copyOf([Ljava/lang/Object;I)[Ljava/lang/Object;
    aload_0
    invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
    invokevirtual java/lang/Class/getComponentType()Ljava/lang/Class;
    iload_1
    invokestatic java/lang/reflect/Array/newInstance(Ljava/lang/Class;I)Ljava/lang/Object;
    checkcast [Ljava/lang/Object;
    astore_2
    aload_0
    iconst_0
    aload_2
    iconst_0
    aload_0
    arraylength
    iload_1
    invokestatic java/lang/Math/min(II)I
    invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V
    aload_2
    areturn
.end method


.class public final java/lang/reflect/Array

.method private static native newArray(Ljava/lang/Class;I)Ljava/lang/Object;
.end method

.method public static newInstance(Ljava/lang/Class;I)Ljava/lang/Object;
    aload_0
    iload_1
    invokestatic java/lang/reflect/Array/newArray(Ljava/lang/Class;I)Ljava/lang/Object;
    areturn
.end method
