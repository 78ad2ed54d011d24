/* Shows what an event list asks of the kernel, a line of key=value pairs for each event. */
#include "base/display.h"
#include "cli/output.h"
#include "cmd/list/list.h"
#include "perf/attr_text.h"

static void add_text(struct pd_buf *out, const char *key, const char *text)
{
	if (!text)
		return;
	pd_buf_printf(out, "\t%s=", key);
	pd_add_printable(out, pd_str(text));
}

int list_attributes(struct listing *listing, const struct pd_event_list *events)
{
	struct pd_buf *out = &listing->out;

	for (size_t i = 0; i < events->all.count; i++) {
		const struct pd_event *event = &events->all.items[i];

		pd_add_printable(out, pd_str(event->name));
		pd_add_attr_text(out, &event->attr,
				 "+type config config1 config2 bp_type period pinned exclusive "
				 "exclude_user exclude_kernel exclude_hv exclude_idle exclude_host "
				 "exclude_guest precise_ip",
				 &(struct pd_attr_style){ "\t", "=", false });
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
