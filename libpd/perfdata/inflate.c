#include "perfdata/inflate.h"

enum {
	STEP_BYTES = 256 * 1024,
	/* Idle stack copies shrink some hundreds of times; zstd's best is over 30,000. */
	MAX_EXPANSION = 10000,
	FREE_EXPANSION_BYTES = 64 << 20,
};

void pd_inflater_feed(struct pd_inflater *inflater, struct pd_str payload)
{
	inflater->payload = (ZSTD_inBuffer){ payload.ptr, payload.len, 0 };
	inflater->may_have_more = true;
}

static int inflate_more(struct pd_inflater *inflater, struct pd_error *err)
{
	struct pd_buf *plain = &inflater->plain;
	size_t taken_before = inflater->payload.pos, result;
	ZSTD_outBuffer out = { .size = STEP_BYTES };

	if (!inflater->zstd && !(inflater->zstd = ZSTD_createDCtx()))
		return pd_fail(err, "cannot be decompressed: out of memory");
	if (inflater->position) {
		plain->len -= inflater->position;
		memmove(plain->ptr, plain->ptr + inflater->position, plain->len);
		inflater->position = 0;
	}
	out.dst = pd_buf_room(plain, STEP_BYTES);
	result = ZSTD_decompressStream(inflater->zstd, &out, &inflater->payload);
	if (ZSTD_isError(result))
		return pd_fail(err, "cannot be decompressed: %s", ZSTD_getErrorName(result));
	plain->len += out.pos;
	inflater->may_have_more =
		out.pos == out.size || inflater->payload.pos < inflater->payload.size;
	inflater->bytes_in += inflater->payload.pos - taken_before;
	inflater->bytes_out += out.pos;
	if (inflater->bytes_out > FREE_EXPANSION_BYTES + MAX_EXPANSION * inflater->bytes_in)
		return pd_fail(err, "expands more than %d times, which is the limit",
			       MAX_EXPANSION);
	return 0;
}

int pd_inflater_next(struct pd_inflater *inflater, bool swapped, struct pd_perf_record *record,
		     struct pd_error *err)
{
	for (;;) {
		size_t left = inflater->plain.len - inflater->position;

		if (left >= sizeof(struct perf_event_header)) {
			*record = pd_perf_record_at(inflater->plain.ptr + inflater->position,
						    swapped);
			if (record->size < sizeof(struct perf_event_header))
				return pd_fail(err, "holds a record with the impossible size %u",
					       record->size);
			if (record->size <= left) {
				inflater->position += record->size;
				return 1;
			}
		}
		if (!inflater->may_have_more)
			return 0;
		if (inflate_more(inflater, err) < 0)
			return -1;
	}
}

void pd_inflater_release(struct pd_inflater *inflater)
{
	ZSTD_freeDCtx(inflater->zstd);
	pd_buf_release(&inflater->plain);
	*inflater = (struct pd_inflater){ 0 };
}
