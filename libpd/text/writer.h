/* Writes the sample stream of pd-stream(5). Each function appends whole lines. */
#ifndef PD_TEXT_WRITER_H
#define PD_TEXT_WRITER_H

#include "text/losses.h"
#include "text/sample.h"

/* Plain bytes. What is NULL or empty is left out. */
struct pd_stream_header {
	const char *host, *arch, *kernel, *command;
};

/* "#pd 1" and the machine. The events follow, in the order asked for. */
void pd_write_header(struct pd_buf *out, const struct pd_stream_header *header);
/* The name is plain bytes. The unit is NULL if it is not known. */
void pd_write_event(struct pd_buf *out, const char *name, const char *unit);
/* Writes nothing for a count of 0. */
void pd_write_loss(struct pd_buf *out, enum pd_loss kind, uint64_t count);
/* From the sample's columns and fields, which are escaped already. An empty column becomes "-". */
void pd_write_sample(struct pd_buf *out, const struct pd_sample *sample);
/* A line that passes through a filter unchanged: metadata, or a sample's text. */
void pd_write_line(struct pd_buf *out, struct pd_str line);
void pd_write_end(struct pd_buf *out);

#endif
