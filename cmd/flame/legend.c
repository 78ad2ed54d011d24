#include "legend.h"

struct legend legend_of(const struct profile *profile, const struct settings *settings)
{
	struct legend legend = { 0 };
	bool present[KIND_COUNT] = { 0 };

	if (profile->differential) {
		for (unsigned step = 0; step < CHANGE_STEPS; step++)
			legend.swatches[legend.count++] = change_swatch(step, settings->negate);
		return legend;
	}
	for (size_t i = 0; i < profile->names.count; i++)
		present[profile->names.items[i].kind] = true;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		struct swatch swatch = palette_swatch(settings->palette, kind);

		if (present[kind] && swatch.label)
			legend.swatches[legend.count++] = swatch;
	}
	if (legend.count == 1)
		legend.count = 0;
	return legend;
}
