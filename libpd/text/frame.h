/* The syntax of one frame, as pd-stream(5) gives it. Nothing is copied or unescaped here. */
#ifndef PD_TEXT_FRAME_H
#define PD_TEXT_FRAME_H

#include "base/buf.h"

/* These stand for frames that are missing: at the root, and in the middle of a stack. */
#define PD_TRUNCATED "[truncated]"
#define PD_GAP "[gap]"

enum pd_mark {
	PD_MARK_NONE,
	PD_MARK_KERNEL,
	PD_MARK_JIT,
	PD_MARK_INLINED
};

/* "", "_[k]", "_[j]" or "_[i]". */
const char *pd_mark_text(enum pd_mark mark);
/* Remove the mark from the end of a frame, and say which it was. */
enum pd_mark pd_mark_take(struct pd_str *frame);

struct pd_raw_frame {
	struct pd_str object;	/* a path, or a name in brackets; empty in the "+OFFSET" form */
	struct pd_str build_id; /* hexadecimal; empty if unknown */
	uint64_t offset;
};

/* False for a named frame and for [truncated]. */
bool pd_raw_frame_parse(struct pd_str text, struct pd_raw_frame *frame);

/* The mark that code in this object gets. */
enum pd_mark pd_object_mark(struct pd_str object);

struct pd_named_frame {
	struct pd_str object; /* empty if the frame has no backtick */
	struct pd_str function;
	struct pd_str source; /* "file:line", or empty */
	enum pd_mark mark;
};

void pd_named_frame_parse(struct pd_str text, struct pd_named_frame *frame);
/* Folded text has no escapes, so a backtick there may be part of a name, as in .NET's "List`1". */
void pd_folded_frame_parse(struct pd_str text, struct pd_named_frame *frame);

/* Take ":LINE" off the end of a "file:line". False if it has none. */
bool pd_source_take_line(struct pd_str *source, uint64_t *line);

#endif
