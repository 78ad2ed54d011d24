#include "profile/summary.h"

#include <inttypes.h>

#include "base/display.h"

void pd_add_summary(struct pd_buf *out, const char *event, const char *unit, uint64_t samples,
		    pd_weight weight)
{
	if (strcmp(event, "-")) {
		pd_add_printable(out, pd_str(event));
		pd_buf_add_text(out, ": ");
	}
	if (samples)
		pd_buf_printf(out, "%" PRIu64 " sample%s, ", samples, samples == 1 ? "" : "s");
	if (!unit)
		pd_buf_add_text(out, "total weight ");
	pd_buf_add_weight(out, weight);
	if (unit) {
		pd_buf_add_char(out, ' ');
		pd_add_printable(out, pd_str(unit));
	}
}
