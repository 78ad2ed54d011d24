/* The library that "nested dlopen" loads. */
static volatile int calls;

void plugin_call(void (*callback)(void))
{
	callback();
	calls++;
}
