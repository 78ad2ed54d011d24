/* The bytes of one file: mapped whole if it is a regular one, else read as they come. */
#ifndef PD_PERFDATA_DATA_FILE_H
#define PD_PERFDATA_DATA_FILE_H

#include "base/buf.h"
#include "base/mapped.h"

struct pd_data_file {
	char *name;	     /* for messages */
	struct pd_str bytes; /* all of them; for a stream, those in the buffer */
	size_t position;     /* in those */
	struct pd_mapped *mapped;
	size_t forgotten; /* the pages below this have been given back */

	bool streamed;
	int fd, read_error;
	uint64_t consumed; /* by a stream, before its buffer */
	struct pd_buf buffer;
	void (*flush)(struct pd_buf *output);
	struct pd_buf *output;
};

/* The caller closes the descriptor: at once if the source is not streamed, else when done with it.
 * A source must be closed even if this fails. */
int pd_data_file_open(struct pd_data_file *source, int fd, const char *name, struct pd_error *err);
/* The bytes stay the caller's. */
void pd_data_file_borrow(struct pd_data_file *source, struct pd_str bytes, const char *name);
/* Make a stream from which nothing has been taken a mapped source, through a temporary file. */
int pd_data_file_spool(struct pd_data_file *source, struct pd_error *err);
void pd_data_file_close(struct pd_data_file *source);

/* A read may block, so a live pipeline needs its output sent on before each. */
static inline void pd_data_file_flush_before_reading(struct pd_data_file *source,
						     void (*flush)(struct pd_buf *output),
						     struct pd_buf *output)
{
	source->flush = flush;
	source->output = output;
}

static inline bool pd_data_file_is_intact(const struct pd_data_file *source)
{
	return !source->mapped || pd_mapped_is_whole(source->mapped);
}

void pd_data_file_fill(struct pd_data_file *source, size_t wanted);

/* The next bytes: at least as many as wanted, unless they end sooner. Those of a stream live until
 * the next call. Adding to `position` takes them. */
static inline struct pd_str pd_data_file_peek(struct pd_data_file *source, size_t wanted)
{
	if (source->streamed && source->bytes.len - source->position < wanted)
		pd_data_file_fill(source, wanted);
	return (struct pd_str){ source->bytes.ptr + source->position,
				source->bytes.len - source->position };
}

static inline uint64_t pd_data_file_offset(const struct pd_data_file *source)
{
	return source->consumed + source->position;
}

/* False if the bytes end first. */
bool pd_data_file_skip(struct pd_data_file *source, uint64_t count);

/* Keep mapped pages from counting as this process's memory. They come back if they are read again.
 * The first leaves out those that it has given back before. */
void pd_data_file_forget_below(struct pd_data_file *source, size_t position);
void pd_data_file_forget_all(struct pd_data_file *source);

#endif
