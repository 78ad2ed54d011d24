#include "profile/site.h"

#include "text/frame.h"

bool pd_site_of_sample(const struct pd_sample *sample, struct pd_site *site)
{
	struct pd_str stack = sample->stack, frame;
	const char *end = stack.ptr + stack.len, *separator;
	struct pd_raw_frame raw;

	if (!pd_sample_field(sample, "ip", &site->ip) || !pd_raw_frame_parse(site->ip, &raw))
		return false;
	do {
		separator = memrchr(stack.ptr, ';', stack.len);
		frame = pd_str_between(separator ? separator + 1 : stack.ptr,
				       stack.ptr + stack.len);
		stack.len = separator ? (size_t)(separator - stack.ptr) : 0;
	} while (separator && pd_mark_take(&frame) == PD_MARK_INLINED);
	/* A leaf that stayed raw may lean on the frame before it for its object. */
	site->frames = pd_raw_frame_parse(frame, &raw) ? site->ip : pd_str_between(frame.ptr, end);
	site->kernel_base = PD_STR("_text");
	pd_sample_field(sample, "kernelbase", &site->kernel_base);
	return true;
}
