/* The wire format of protocol buffers. Each function appends. */
#ifndef EXPORT_PROTOBUF_H
#define EXPORT_PROTOBUF_H

#include "base/buf.h"

/* With no field number, as in a packed list. */
static inline void protobuf_add_varint(struct pd_buf *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		pd_buf_add_char(out, (char)(value | 0x80));
	pd_buf_add_char(out, (char)value);
}

/* 0 is the default, and is left out. */
static inline void protobuf_add_number(struct pd_buf *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	protobuf_add_varint(out, field << 3);
	protobuf_add_varint(out, value);
}

static inline void protobuf_add_bytes(struct pd_buf *out, unsigned field, struct pd_str bytes)
{
	protobuf_add_varint(out, field << 3 | 2);
	protobuf_add_varint(out, bytes.len);
	pd_buf_add_str(out, bytes);
}

/* Append a message or a packed list, and empty its buffer for the next. */
static inline void protobuf_move(struct pd_buf *out, unsigned field, struct pd_buf *inner)
{
	protobuf_add_bytes(out, field, pd_buf_str(inner));
	inner->len = 0;
}

#endif
