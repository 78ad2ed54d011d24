/* What the command line asked for. */
#ifndef PD_FLAME_SETTINGS_H
#define PD_FLAME_SETTINGS_H

#include "cli/input.h"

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
	pd_weight total; /* 0 unless given */
	double factor;
	struct pd_input_options input;

	const char *title, *name_type;
	const char *subtitle, *notes, *count_name; /* or NULL */

	const struct palette *palette;
	const char *background; /* "#rrggbb"; NULL to follow the reader's light or dark theme */
	const char *font;	/* NULL for DEFAULT_FONT */
	double font_size, min_width;
	unsigned width, frame_height;

	enum order order;
	enum diff_mode diff;
	bool html, objects;
	bool reverse; /* leaves next to the root */
	bool icicle;  /* the root at the top */
	bool self_change, negate;
	bool min_width_is_percent;
};

#endif
