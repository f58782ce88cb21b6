; What this class has beyond `Subclass.j`.

.method private native getExtendedNPEMessage()Ljava/lang/String;
.end method

.method public getMessage()Ljava/lang/String;
    aload_0
    invokespecial java/lang/RuntimeException/getMessage()Ljava/lang/String;
    dup
    ifnonnull Done
    aload_0
    invokevirtual java/lang/NullPointerException/getExtendedNPEMessage()Ljava/lang/String;
    areturn
Done:
    areturn
.end method
