/* Shows what an event list asks of the kernel, a line of key=value pairs for each event. */
#include <inttypes.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/list/list.h"

static void add_number(struct pd_buf *out, const char *key, uint64_t value)
{
	if (value)
		pd_buf_printf(out, "\t%s=%" PRIu64, key, value);
}

static void add_hex(struct pd_buf *out, const char *key, uint64_t value)
{
	if (value)
		pd_buf_printf(out, "\t%s=0x%" PRIx64, key, value);
}

static void add_text(struct pd_buf *out, const char *key, const char *text)
{
	if (!text)
		return;
	pd_buf_printf(out, "\t%s=", key);
	pd_add_printable(out, pd_str(text));
}

static void add_attr(struct pd_buf *out, const struct perf_event_attr *attr)
{
	pd_buf_printf(out, "\ttype=%" PRIu32, attr->type);
	add_hex(out, "config", attr->config);
	add_hex(out, "config1", attr->config1);
	add_hex(out, "config2", attr->config2);
	add_number(out, "bp_type", attr->bp_type);
	add_number(out, attr->freq ? "freq" : "period", attr->sample_period);
	add_number(out, "pinned", attr->pinned);
	add_number(out, "exclusive", attr->exclusive);
	add_number(out, "exclude_user", attr->exclude_user);
	add_number(out, "exclude_kernel", attr->exclude_kernel);
	add_number(out, "exclude_hv", attr->exclude_hv);
	add_number(out, "exclude_idle", attr->exclude_idle);
	add_number(out, "exclude_host", attr->exclude_host);
	add_number(out, "exclude_guest", attr->exclude_guest);
	add_number(out, "precise_ip", attr->precise_ip);
}

int list_attributes(struct listing *listing, const struct pd_event_list *events)
{
	struct pd_buf *out = &listing->out;

	for (size_t i = 0; i < events->all.count; i++) {
		const struct pd_event *event = &events->all.items[i];

		pd_add_printable(out, pd_str(event->name));
		add_attr(out, &event->attr);
		if (event->leader != i)
			add_text(out, "leader", events->all.items[event->leader].name);
		add_text(out, "cpus", event->cpus);
		if (event->scale != 1)
			pd_buf_printf(out, "\tscale=%g", event->scale);
		add_text(out, "unit", event->count_unit);
		for (size_t site = 0; event->probe && site < event->probe->sites.all.count; site++)
			add_text(out, "site", event->probe->sites.all.items[site]);
		pd_buf_add_char(out, '\n');
	}
	listing_finish(listing);
	return PD_EXIT_DONE;
}
