/* How names that only the live process knew travel in a perf.data. A sample with JIT or language
 * frames keeps the chain that perf can use, and a note before it has its whole user stack. Each
 * name is given once, in a note of its own. */
#ifndef PD_RESOLVE_NOTES_H
#define PD_RESOLVE_NOTES_H

#include "perf/note.h"
#include "resolve/stack.h"

/* All zeroes to start; free(numbers.items). */
struct pd_note_writer {
	PD_VEC(uint32_t) numbers; /* by image: from 1 in the order written */
	uint32_t count;
};

/* Append the notes that a sample needs, if any, as records of the event with that id. */
void pd_notes_write(struct pd_note_writer *writer, const struct pd_resolved *sample, uint64_t id,
		    struct pd_buf *out);

/* Take the body of a PD_NOTE_NAME. */
void pd_notes_take_name(struct pd_machine *machine, struct pd_cursor body);

/* Put the user stack of a PD_NOTE_STACK in place of the builder's, and give its fields. */
struct pd_str pd_notes_take_stack(struct pd_stack_builder *builder, struct pd_cursor body,
				  struct pd_resolved *sample);

#endif
