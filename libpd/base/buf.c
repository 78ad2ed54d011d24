#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

void pd_buf_add_u64(struct pd_buf *buf, uint64_t value)
{
	size_t digits = 1;
	char *end;

	for (uint64_t bound = 10; digits < 20 && value >= bound; bound *= 10)
		digits++;
	end = pd_buf_room(buf, digits) + digits;
	buf->len += digits;
	for (; digits; digits--, value /= 10)
		*--end = (char)('0' + value % 10);
}

void pd_buf_add_hex(struct pd_buf *buf, uint64_t value)
{
	size_t digits = (67 - __builtin_clzll(value | 1)) / 4;
	char *end = pd_buf_room(buf, digits) + digits;

	buf->len += digits;
	for (; digits; digits--, value >>= 4)
		*--end = "0123456789abcdef"[value & 15];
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
