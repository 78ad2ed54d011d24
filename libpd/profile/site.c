#include "profile/site.h"

#include <inttypes.h>

#include "text/writer.h"

/* The last frame that is not inlined, and those after it. */
static struct pd_str frames_at_ip(struct pd_str stack, struct pd_str ip)
{
	const char *end = stack.ptr + stack.len, *separator;
	struct pd_raw_frame raw;
	struct pd_str frame;

	do {
		separator = memrchr(stack.ptr, ';', stack.len);
		frame = pd_str_between(separator ? separator + 1 : stack.ptr,
				       stack.ptr + stack.len);
		stack.len = separator ? (size_t)(separator - stack.ptr) : 0;
	} while (separator && pd_mark_take(&frame) == PD_MARK_INLINED);
	/* A raw leaf may be a bare "+OFFSET", while the ip has its object too. */
	return pd_raw_frame_parse(frame, &raw) ? ip : pd_str_between(frame.ptr, end);
}

uint32_t pd_sites_add(struct pd_sites *sites, const struct pd_sample *sample)
{
	struct pd_str ip, base = PD_STR("_text");
	struct pd_sample tail = *sample;
	struct pd_raw_frame raw;

	if (!pd_sample_field(sample, "ip", &ip) || !pd_raw_frame_parse(ip, &raw))
		return PD_NO_ID;
	tail.stack = frames_at_ip(sample->stack, ip);
	if (!tail.stack.len)
		return PD_NO_ID;
	pd_sample_field(sample, "kernelbase", &base);
	sites->key.len = 0;
	pd_buf_add_str(&sites->key, tail.stack);
	pd_buf_add_text(&sites->key, "\tip=");
	pd_buf_add_str(&sites->key, ip);
	pd_buf_add_text(&sites->key, "\tkernelbase=");
	pd_buf_add_str(&sites->key, base);
	sites->profile.commands = PD_NO_COMMANDS;
	return pd_profile_add(&sites->profile, &tail,
			      pd_strings_add(&sites->keys, pd_buf_str(&sites->key)));
}

struct pd_site pd_site_of(const struct pd_sites *sites, const struct pd_entry *entry)
{
	struct pd_site site = { .kernel_base = sites->keys.keys.items[entry->group] };

	pd_str_split(&site.kernel_base, '\t', &site.ip);
	pd_str_split(&site.kernel_base, '\t', &site.ip);
	pd_str_skip(&site.ip, "ip=");
	pd_str_skip(&site.kernel_base, "kernelbase=");
	return site;
}

void pd_sites_write(struct pd_buf *out, const struct pd_sites *sites,
		    const struct pd_events *events)
{
	for (size_t id = 0; id < sites->profile.entries.count; id++) {
		const struct pd_entry *entry = &sites->profile.entries.items[id];
		char *count = pd_format(PD_MERGED_SAMPLES "=%" PRIu64, entry->samples);

		if (entry->samples)
			pd_write_sample(
				out, &(struct pd_sample){
					     .event = pd_str(events->all.items[entry->event].name),
					     .weight = entry->weight,
					     .stack = sites->keys.keys.items[entry->group],
					     .fields = pd_str(count) });
		free(count);
	}
}

void pd_sites_release(struct pd_sites *sites)
{
	pd_profile_release(&sites->profile);
	pd_strings_release(&sites->keys);
	pd_buf_release(&sites->key);
}
