#include "text/sample.h"

#include "text/frame.h"

bool pd_sample_number(const struct pd_sample *sample, const char *key, pd_weight *number)
{
	struct pd_str text;
	uint64_t whole;

	if (!pd_sample_field(sample, key, &text))
		return false;
	if (!pd_str_skip(&text, "0x"))
		return pd_weight_parse(text, number);
	if (!pd_str_to_hex(text, &whole))
		return false;
	*number = whole * PD_WEIGHT_ONE;
	return true;
}

/* The recorder names JIT code and interpreted frames itself, so their names prove nothing. */
bool pd_sample_is_raw(const struct pd_sample *sample)
{
	struct pd_str rest = sample->stack, frame;
	struct pd_raw_frame raw;
	bool has_address = false;

	if (pd_sample_field(sample, "ip", &frame))
		return false;
	while (pd_str_split(&rest, ';', &frame)) {
		enum pd_mark mark = pd_mark_take(&frame);

		if (!memchr(frame.ptr, '`', frame.len))
			has_address = has_address || pd_raw_frame_parse(frame, &raw);
		else if (mark == PD_MARK_KERNEL || (mark == PD_MARK_NONE && *frame.ptr != '['))
			return false;
	}
	return has_address;
}

bool pd_sample_nanoseconds(const struct pd_sample *sample, uint64_t *time)
{
	pd_weight billionths;

	if (!pd_weight_parse(sample->time, &billionths) || billionths > UINT64_MAX)
		return false;
	*time = (uint64_t)billionths;
	return true;
}
