/* What the command line asked for. */
#ifndef PD_FLAME_SETTINGS_H
#define PD_FLAME_SETTINGS_H

#include "text/weight.h"

#define DEFAULT_FONT                                                                               \
	"Inter, system-ui, -apple-system, Segoe UI, Roboto, Helvetica, Arial, sans-serif"

enum order {
	ORDER_NAME,
	ORDER_WEIGHT,
	ORDER_TIME
};

enum diff_mode {
	DIFF_DETECT,
	DIFF_ALWAYS,
	DIFF_NEVER
};

struct settings {
	bool html;
	const char *event; /* or NULL */
	enum diff_mode diff;

	enum order order;
	bool reverse; /* leaves next to the root */
	bool icicle;  /* the root at the top */

	const char *title;
	const char *subtitle, *notes, *count_name; /* or NULL */
	const char *name_type;
	pd_weight total; /* 0 unless given */
	double factor;

	unsigned width, frame_height;
	double min_width;
	bool min_width_is_percent;
	const char *font; /* NULL for DEFAULT_FONT */
	double font_size;

	const struct palette *palette;
	const char *background; /* "#rrggbb"; NULL to follow the reader's light or dark theme */
	bool self_change, negate;
};

#endif
