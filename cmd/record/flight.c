#include "cmd/record/flight.h"

#include "cli/output.h"

enum {
	PARTS = 10
};

bool flight_wants_part(const struct flight *flight, const struct pd_writer *writer, uint64_t now)
{
	return !flight->parts.count || writer->records.len > flight->max_bytes / PARTS ||
	       now - flight->parts.items[flight->parts.count - 1].end >= flight->length / PARTS;
}

static void drop_oldest(struct flight *flight)
{
	struct flight_part *oldest = flight->parts.items;

	flight->bytes -= oldest->records.len;
	pd_buf_release(&oldest->records);
	pd_buf_release(&oldest->build_ids);
	memmove(oldest, oldest + 1, --flight->parts.count * sizeof(*oldest));
}

void flight_add_part(struct flight *flight, struct pd_writer *writer, uint64_t now)
{
	struct flight_part part = { .build_ids = writer->build_ids,
				    .first_time = writer->first_time,
				    .last_time = writer->last_time,
				    .end = now };

	/* A copy takes no more room than it needs. */
	pd_buf_add_str(&part.records, pd_buf_str(&writer->records));
	writer->records.len = writer->first_time = 0;
	writer->build_ids = (struct pd_buf){ 0 };
	pd_vec_push(&flight->parts, part);
	flight->bytes += part.records.len;
	while (flight->parts.items[0].end + flight->length <= now)
		drop_oldest(flight);
	for (; flight->bytes > flight->max_bytes && flight->parts.count > 1; drop_oldest(flight)) {
		if (!flight->was_short)
			pd_warn("--last needs more memory than --backlog allows, so it keeps a shorter time");
		flight->was_short = true;
	}
}

void flight_write_part(const struct flight_part *part, struct pd_writer *writer)
{
	pd_buf_add_str(&writer->records, pd_buf_str(&part->records));
	pd_buf_add_str(&writer->build_ids, pd_buf_str(&part->build_ids));
	writer->first_time = writer->first_time ?: part->first_time;
	writer->last_time = part->last_time;
}

void flight_release(struct flight *flight)
{
	while (flight->parts.count)
		drop_oldest(flight);
	free(flight->parts.items);
}
