/* The features that decoding needs. One that is damaged costs a warning and counts as absent. */
#ifndef PD_PERFDATA_FEATURES_H
#define PD_PERFDATA_FEATURES_H

#include "elf/build_id.h"
#include "perfdata/recording.h"

struct feature_name {
	char text[24];
};

struct feature_name feature_name(unsigned feature);

/* At its start; at the end of nothing if it is absent. */
struct pd_cursor feature_cursor(const struct recording *recording, unsigned feature);
struct pd_str take_string(struct pd_cursor *cursor);

/* For a feature that is one string, and for the command line, whose words are joined by spaces.
 * The caller frees the result, which is NULL if there is none. */
char *feature_text(struct recording *recording, unsigned feature);

/* As uname -m gives it, or going by the sampled registers, or empty. The caller frees it. */
char *recording_arch(struct recording *recording);

/* How many branches the CPU keeps; 0 if not known. */
uint32_t recording_lbr_depth(const struct recording *recording);

/* Give each event that has come since the last call the best name that the recording has for it. */
void recording_name_events(struct recording *recording);

struct listed_file {
	struct pd_str path; /* PD_KERNEL_PATH for the kernel, whatever it was listed as */
	struct pd_build_id id;
	bool in_guest;
};

/* The next entry of the BUILD_ID feature, or the whole of a BUILD_ID record. False at the end, and
 * on damage, which sets cursor->overrun. */
bool take_listed_file(struct pd_cursor *cursor, struct listed_file *file);

#endif
