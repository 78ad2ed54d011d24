/* The options that every view has. */
#ifndef PD_PROFILE_OPTIONS_H
#define PD_PROFILE_OPTIONS_H

#include "cli/options.h"
#include "profile/profile.h"

enum {
	PD_OPTION_WEIGHT = 0x3000,
	PD_OPTION_NO_INLINE
};

/* Rows for a command's table of struct pd_option. */
/* clang-format off */
#define PD_WEIGHT_OPTION \
	{ PD_OPTION_WEIGHT, "weight", "FIELD", "sum a field's values instead of the periods" }
#define PD_VIEW_OPTIONS \
	PD_WEIGHT_OPTION, \
	{ PD_OPTION_NO_INLINE, "no-inline", NULL, "charge inlined frames to the function that holds them" }
/* clang-format on */

/* Take one of those options, or -e. False for any other key. */
static inline bool pd_view_option(int key, struct pd_input_options *input,
				  struct pd_profile *profile)
{
	if (key == 'e')
		input->event = optarg;
	else if (key == PD_OPTION_WEIGHT)
		input->weight_field = optarg;
	else if (key == PD_OPTION_NO_INLINE)
		profile->stacks.no_inline = true;
	else
		return false;
	return true;
}

#endif
