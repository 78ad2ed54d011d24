/* A Python extension. spin_a, spin_b and spin_c use so many microseconds, so a sample's native
 * frames tell which Python function must be their caller; call_back calls its argument. */
#include <time.h>

/* As much of the stable ABI as it needs, so that it builds without Python's headers. */
typedef struct object PyObject;

struct method {
	const char *name;
	PyObject *(*function)(PyObject *module, PyObject *argument);
	int flags;
	const char *text;
};

struct module {
	long references, unused[4];
	const char *name, *text;
	long size;
	struct method *methods;
	void *hooks[4];
};

enum {
	METH_O = 8,
	STABLE_ABI = 3
};

long PyLong_AsLong(PyObject *number);
PyObject *PyLong_FromLong(long number);
PyObject *PyObject_CallObject(PyObject *function, PyObject *arguments);
PyObject *PyModule_Create2(struct module *module, int abi);

static inline __attribute__((always_inline)) PyObject *spin(PyObject *microseconds)
{
	long left = PyLong_AsLong(microseconds) * 1000;
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	do
		clock_gettime(CLOCK_MONOTONIC, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < left);
	return PyLong_FromLong(left);
}

#define SPINNER(name)                                                                              \
	static PyObject *name(PyObject *module, PyObject *microseconds)                            \
	{                                                                                          \
		static volatile int own;                                                           \
                                                                                                   \
		own += module != NULL;                                                             \
		return spin(microseconds);                                                         \
	}

SPINNER(spin_a)
SPINNER(spin_b)
SPINNER(spin_c)

static PyObject *call_back(PyObject *module, PyObject *function)
{
	PyObject *volatile result = PyObject_CallObject(function, NULL);

	return module ? result : NULL;
}

PyObject *PyInit_native(void)
{
	static struct method methods[] = { { "spin_a", spin_a, METH_O, NULL },
					   { "spin_b", spin_b, METH_O, NULL },
					   { "spin_c", spin_c, METH_O, NULL },
					   { "call_back", call_back, METH_O, NULL },
					   { 0 } };
	static struct module module = { 1, .name = "native", .methods = methods };

	return PyModule_Create2(&module, STABLE_ABI);
}
