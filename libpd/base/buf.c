#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/digits.h"

void pd_buf_add_u64(struct pd_buf *buf, uint64_t value)
{
	char *end = pd_put_decimal(pd_buf_room(buf, PD_DIGITS_ROOM), value);

	buf->len = (size_t)(end - buf->ptr);
}

void pd_buf_add_hex(struct pd_buf *buf, uint64_t value)
{
	char *end = pd_put_hex(pd_buf_room(buf, PD_DIGITS_ROOM), value);

	buf->len = (size_t)(end - buf->ptr);
}

void pd_buf_printf(struct pd_buf *buf, const char *format, ...)
{
	size_t needed = 128;

	for (;;) {
		char *end = pd_buf_room(buf, needed);
		size_t room = buf->capacity - buf->len;
		va_list args;
		int written;

		va_start(args, format);
		written = vsnprintf(end, room, format, args);
		va_end(args);
		needed = written < 0 ? 0 : (size_t)written;
		if (needed < room)
			break;
	}
	buf->len += needed;
}

void pd_buf_release(struct pd_buf *buf)
{
	free(buf->ptr);
	*buf = (struct pd_buf){ 0 };
}
