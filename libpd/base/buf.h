/* A growable run of bytes. All zeroes is empty, and setting len to 0 reuses it. The bytes end in
 * a NUL only after pd_buf_cstr. Nothing that is added may point into the buffer itself. */
#ifndef PD_BASE_BUF_H
#define PD_BASE_BUF_H

#include "base/alloc.h"
#include "base/str.h"

struct pd_buf {
	char *ptr;
	size_t len, capacity;
};

/* Make room for more bytes and return where they go; the caller then raises len. */
static inline char *pd_buf_room(struct pd_buf *buf, size_t more)
{
	if (more >= buf->capacity - buf->len || !buf->ptr)
		buf->ptr = pd_vec_grow(buf->ptr, &buf->capacity, buf->len + more + 64, 1);
	return buf->ptr + buf->len;
}

static inline void pd_buf_add(struct pd_buf *buf, const void *bytes, size_t len)
{
	if (len)
		memcpy(pd_buf_room(buf, len), bytes, len);
	buf->len += len;
}

static inline void pd_buf_add_str(struct pd_buf *buf, struct pd_str str)
{
	pd_buf_add(buf, str.ptr, str.len);
}

static inline void pd_buf_add_text(struct pd_buf *buf, const char *text)
{
	pd_buf_add(buf, text, strlen(text));
}

static inline void pd_buf_add_char(struct pd_buf *buf, char byte)
{
	*pd_buf_room(buf, 1) = byte;
	buf->len++;
}

static inline struct pd_str pd_buf_str(const struct pd_buf *buf)
{
	return (struct pd_str){ buf->ptr ? buf->ptr : "", buf->len };
}

static inline char *pd_buf_cstr(struct pd_buf *buf)
{
	*pd_buf_room(buf, 1) = '\0';
	return buf->ptr;
}

void pd_buf_add_u64(struct pd_buf *buf, uint64_t value);
/* As "%.*f" with up to two decimals, but many times faster. */
void pd_buf_add_fixed(struct pd_buf *buf, double value, int decimals);
/* Lower case, with no "0x". */
void pd_buf_add_hex(struct pd_buf *buf, uint64_t value);
void pd_buf_printf(struct pd_buf *buf, const char *format, ...) PD_PRINTF(2);
void pd_buf_release(struct pd_buf *buf);

#endif
