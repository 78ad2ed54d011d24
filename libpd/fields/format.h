/* The layout of one tracepoint's samples, from the text of its format file. */
#ifndef PD_FIELDS_FORMAT_H
#define PD_FIELDS_FORMAT_H

#include "fields/meanings.h"

enum pd_argument_place {
	PD_PLACE_FIXED,
	PD_PLACE_REST,	   /* from the offset to the sample's end */
	PD_PLACE_INDIRECT, /* a word at the offset holds a length and another offset */
	PD_PLACE_RELATIVE, /* likewise, but that offset counts from the word's end */
};

struct pd_argument {
	char *name;
	char *type; /* as declared in C */
	char *key;  /* "\tname=", changed where the stream has a field of that name */
	enum pd_argument_place place;
	uint32_t offset, size;
	uint8_t stride; /* the size of each number: 1, 2, 4 or 8 */
	uint8_t width;	/* how many of those bytes count */
	bool is_text, is_signed, is_hex;
	struct pd_meaning meaning;
};

struct pd_tracepoint {
	char *name; /* "system:name" */
	uint64_t id;
	char *print_format; /* what follows "print fmt: " */
	bool swapped;	    /* its samples are in the other byte order */
	PD_VEC(struct pd_argument) arguments;
};

/* NULL if the text is not a format. long_size is that of the kernel which wrote it. */
struct pd_tracepoint *pd_tracepoint_parse(struct pd_str system, struct pd_str text,
					  unsigned long_size);
void pd_tracepoint_free(struct pd_tracepoint *tracepoint);

#endif
