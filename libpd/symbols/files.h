/* Names for frames in programs, libraries and the vDSO. Only so many are kept open.
 * Answers are cached, so an answer's object must be the last part of the path. */
#ifndef PD_SYMBOLS_FILES_H
#define PD_SYMBOLS_FILES_H

#include "elf/store.h"
#include "symbols/lookup.h"

/* Zero it, then set the settings. */
struct pd_files {
	const struct pd_naming *settings;

	PD_VEC(struct open_file *) open; /* the last used comes first */
	struct pd_store store;
};

enum pd_outcome pd_files_answer(struct pd_files *files, const char *path,
				const struct pd_build_id *id, uint64_t offset,
				const struct pd_answer *answer);

/* Look again for files that were not found a second or more ago, as pd-record may have saved them
 * since. Returns whether one has turned up. */
bool pd_files_look_again(struct pd_files *files);

/* Keep the new answers in the store. */
void pd_files_save(struct pd_files *files);
void pd_files_release(struct pd_files *files);

#endif
