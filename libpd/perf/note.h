/* pd's own records. They pass for PERF_RECORD_READ with a count of zero, which every version of
 * perf reads and ignores. After the count come a mark, the kind and the body, then the usual
 * struct pd_sample_id. A note about a sample comes just before it, with the same time and thread.
 */
#ifndef PD_PERF_NOTE_H
#define PD_PERF_NOTE_H

#include "perf/compose.h"

enum pd_note_kind {
	PD_NOTE_NONE,
	PD_NOTE_NAME,	 /* resolve/notes.h */
	PD_NOTE_STACK,	 /* likewise */
	PD_NOTE_CAPTURE, /* runtime/capture.h; never in a file */
};

struct pd_note_head {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t zeroes[2];
	uint32_t mark, kind;
};

enum {
	PD_NOTE_MARK = 0x6e2d6470,
	PD_LONGEST_NOTE = 65528 - sizeof(struct pd_note_head) - sizeof(struct pd_sample_id)
};

/* As pd_compose_begin; end it with pd_compose_padding and pd_compose_end_with. */
static inline size_t pd_note_begin(struct pd_buf *out, enum pd_note_kind kind, int32_t pid,
				   int32_t tid)
{
	struct pd_note_head head = {
		{ PERF_RECORD_READ, 0, 0 }, pid, tid, { 0 }, PD_NOTE_MARK, kind
	};

	pd_buf_add(out, &head, sizeof(head));
	return out->len - sizeof(head);
}

/* The kind of a record, and if it is a note its body, which may end in padding. */
static inline enum pd_note_kind pd_note_parse(const struct pd_perf_record *record,
					      struct pd_cursor *body)
{
	if (record->type != PERF_RECORD_READ ||
	    record->size < sizeof(struct pd_note_head) + sizeof(struct pd_sample_id) ||
	    pd_load_u32(record->bytes + offsetof(struct pd_note_head, mark), record->swapped) !=
		    PD_NOTE_MARK)
		return PD_NOTE_NONE;
	*body = (struct pd_cursor){ record->bytes + sizeof(struct pd_note_head),
				    record->bytes + record->size - sizeof(struct pd_sample_id),
				    record->swapped, false };
	return pd_load_u32(record->bytes + offsetof(struct pd_note_head, kind), record->swapped);
}

#endif
