.class public java/lang/Object

.method public <init>()V
    return
.end method

.method public final native getClass()Ljava/lang/Class;
.end method

.method public native hashCode()I
.end method

.method protected native clone()Ljava/lang/Object;
.end method

.method public equals(Ljava/lang/Object;)Z
    aload_0
    aload_1
    if_acmpne Different
    iconst_1
    ireturn
Different:
    iconst_0
    ireturn
.end method

.method public toString()Ljava/lang/String;
    aload_0
    invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
    invokevirtual java/lang/Class/getName()Ljava/lang/String;
    ldc "@"
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    aload_0
    invokevirtual java/lang/Object/hashCode()I
    invokestatic java/lang/Integer/toHexString(I)Ljava/lang/String;
    invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
    areturn
.end method

.interface public java/lang/Cloneable

.interface public java/io/Serializable

.interface public java/lang/Runnable
.method public abstract run()V
.end method


.class public final java/lang/Class
.field private final componentType Ljava/lang/Class;
.field private final classLoader Ljava/lang/ClassLoader;
.field private name Ljava/lang/String;

.method private native initClassName()Ljava/lang/String;
.end method

.method public getName()Ljava/lang/String;
    aload_0
    invokevirtual java/lang/Class/initClassName()Ljava/lang/String;
    areturn
.end method

.method public getComponentType()Ljava/lang/Class;
    aload_0
    getfield java/lang/Class/componentType Ljava/lang/Class;
    areturn
.end method

.method public native isInstance(Ljava/lang/Object;)Z
.end method
