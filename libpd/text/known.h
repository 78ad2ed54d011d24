/* Raw frames whose function the recorder knew, as only the live process could tell it:
 * "[jit:NAME]+ADDRESS", and "[LANGUAGE:NAME|FILE]+LINE" for one that was read from a runtime. */
#ifndef PD_TEXT_KNOWN_H
#define PD_TEXT_KNOWN_H

#include "base/buf.h"

/* As a name, it stands for a language's frames that could not be read at the time of the sample. */
#define PD_UNREAD "[unread]"

enum pd_language {
	PD_ANY_JIT,
	PD_PYTHON,
	PD_JAVA,
	PD_JAVASCRIPT,
	PD_LANGUAGES
};

/* Nothing is escaped. */
struct pd_known_code {
	enum pd_language language;
	struct pd_str name, file;
};

/* Append it as the object of a raw frame; and read that back. */
void pd_known_code_add(struct pd_buf *out, const struct pd_known_code *code);
bool pd_known_code_parse(struct pd_str object, struct pd_known_code *code);

#endif
