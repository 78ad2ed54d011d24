#include "text/sample.h"

bool pd_sample_field(const struct pd_sample *sample, const char *key, struct pd_str *value)
{
	struct pd_str rest = sample->fields, field;

	while (pd_str_split(&rest, '\t', &field)) {
		if (pd_str_skip(&field, key) && pd_str_skip(&field, "=")) {
			*value = field;
			return true;
		}
	}
	return false;
}

bool pd_sample_nanoseconds(const struct pd_sample *sample, uint64_t *time)
{
	pd_weight billionths;

	if (!pd_weight_parse(sample->time, &billionths) || billionths > UINT64_MAX)
		return false;
	*time = (uint64_t)billionths;
	return true;
}
