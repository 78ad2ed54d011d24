/* The features that decoding needs. One that is damaged costs a warning and counts as absent. */
#ifndef PD_PERFDATA_FEATURES_H
#define PD_PERFDATA_FEATURES_H

#include "elf/build_id.h"
#include "perfdata/recording.h"

/* At its start; at the end of nothing if it is absent. */
struct pd_cursor pd_feature_cursor(const struct pd_recording *recording, unsigned feature);
struct pd_str pd_take_string(struct pd_cursor *cursor);

/* For a feature that is one string, and for the command line, whose words are joined by spaces.
 * The caller frees the result, which is NULL if there is none. */
char *pd_feature_text(struct pd_recording *recording, unsigned feature);

/* As uname -m gives it, or going by the sampled registers, or empty. The caller frees it. */
char *pd_recording_arch(struct pd_recording *recording);

/* How many branches the CPU keeps; 0 if not known. */
uint32_t pd_recording_lbr_depth(const struct pd_recording *recording);

/* Give each event that has come since the last call the best name that the recording has for it. */
void pd_recording_name_events(struct pd_recording *recording);

struct pd_listed_file {
	struct pd_str path; /* PD_KERNEL_PATH for the kernel, whatever it was listed as */
	struct pd_build_id id;
	bool in_guest;
};

/* The next entry of the BUILD_ID feature, or the whole of a BUILD_ID record. False at the end, and
 * on damage, which sets cursor->overrun. */
bool pd_take_listed_file(struct pd_cursor *cursor, struct pd_listed_file *file);

#endif
