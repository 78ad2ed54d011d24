/* The native method of Scenes.java. It calls by the numbers of JNI's table, so it needs no JDK. */
enum {
	GET_STATIC_METHOD_ID = 113,
	CALL_STATIC_INT_METHOD = 129
};

static volatile int sink;

__attribute__((noinline)) static int spin_and_call_back(void ***env, void *class, int n)
{
	void *(*find)(void *, void *, const char *, const char *) = (*env)[GET_STATIC_METHOD_ID];
	int (*call)(void *, void *, void *, ...) = (*env)[CALL_STATIC_INT_METHOD];

	for (int step = 0; step < 1000; step++)
		sink += step;
	return call(env, class, find(env, class, "n2", "(I)I"), n) + 1;
}

int Java_Scenes_n1(void ***env, void *class, int n)
{
	return spin_and_call_back(env, class, n) + 1;
}
