#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/digits.h"

void pd_buf_add_u64(struct pd_buf *buf, uint64_t value)
{
	char *end = pd_put_decimal(pd_buf_room(buf, PD_DIGITS_ROOM), value);

	buf->len = (size_t)(end - buf->ptr);
}

void pd_buf_add_fixed(struct pd_buf *buf, double value, int decimals)
{
	unsigned scale = decimals == 2 ? 100 : decimals ? 10 : 1;
	double scaled = value * scale;
	uint64_t rounded = scaled >= 0 && scaled < 1e9 ? (uint64_t)(scaled + 0.5) : 0;
	double error = (double)rounded - scaled;

	/* Near a tie, only the exact digits can tell which way to round. */
	if (scaled < 0 || !(error > -0.499 && error < 0.499)) {
		pd_buf_printf(buf, "%.*f", decimals, value);
		return;
	}
	pd_buf_add_u64(buf, rounded / scale);
	if (decimals)
		pd_buf_add_char(buf, '.');
	while (scale /= 10)
		pd_buf_add_char(buf, (char)('0' + rounded / scale % 10));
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
