/* speedscope's file format: shared frames, and a sampled profile for each thread. */
#include <inttypes.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/export/formats.h"

struct speedscope {
	const struct profile *profile;
	uint32_t *function_by_frame;
	struct pd_buf out;
};

/* speedscope tells frames apart by their position, so a function must have only one. */
static void add_frames(struct speedscope *writer)
{
	const struct pd_stacks *stacks = &writer->profile->stacks;
	struct pd_digests functions = { 0 };
	struct pd_buf *out = &writer->out;

	for (size_t id = 0; id < stacks->frames.count; id++) {
		const struct pd_frame *frame = &stacks->frames.items[id];
		size_t known = functions.count;
		uint64_t line;
		struct pd_str file = frame->source.len ? frame_file(frame, &line) : frame->object;

		writer->function_by_frame[id] = frame_function(frame, &functions);
		if (functions.count == known)
			continue;
		pd_buf_add_text(out, known ? ",\n{\"name\":" : "\n{\"name\":");
		pd_add_json(out, frame->function);
		if (file.len) {
			pd_buf_add_text(out, ",\"file\":");
			pd_add_json(out, file);
		}
		pd_buf_add_char(out, '}');
		pd_flush_if_full(out);
	}
	pd_digests_release(&functions);
}

static void add_stack(struct speedscope *writer, uint32_t id)
{
	struct pd_stack stack = writer->profile->stacks.stacks.items[id];

	for (size_t i = 0; i < stack.depth; i++) {
		pd_buf_add_char(&writer->out, i ? ',' : '[');
		pd_buf_add_u64(&writer->out, writer->function_by_frame[stack.frames[i]]);
	}
	pd_buf_add_char(&writer->out, ']');
	pd_flush_if_full(&writer->out);
}

/* Neighbours with one stack are drawn as one, so they are written as one. */
static void add_samples(struct speedscope *writer, const struct thread *thread)
{
	const struct sample *samples = writer->profile->samples.items;
	const uint32_t *ids = thread->samples.items;
	struct pd_buf weights = { 0 };
	pd_weight weight = 0;

	pd_buf_add_text(&writer->out, "\"samples\":[");
	for (size_t i = 0; i < thread->samples.count; i++) {
		weight += samples[ids[i]].weight;
		if (i + 1 < thread->samples.count &&
		    samples[ids[i + 1]].stack == samples[ids[i]].stack)
			continue;
		if (weights.len) {
			pd_buf_add_char(&writer->out, ',');
			pd_buf_add_char(&weights, ',');
		}
		add_stack(writer, samples[ids[i]].stack);
		pd_buf_add_weight(&weights, weight);
		weight = 0;
	}
	pd_buf_add_text(&writer->out, "],\n\"weights\":[");
	pd_buf_add_str(&writer->out, pd_buf_str(&weights));
	pd_buf_add_char(&writer->out, ']');
	pd_buf_release(&weights);
}

static void add_thread(struct speedscope *writer, const struct thread *thread,
		       const struct event *event)
{
	struct pd_buf *out = &writer->out, name = { 0 };

	pd_buf_add_str(&name, thread->comm.len ? thread->comm : PD_STR("all"));
	if (thread->tid != UNKNOWN)
		pd_buf_printf(&name, " %" PRIu64, thread->tid);
	pd_buf_add_text(out, "{\"type\":\"sampled\",\"name\":");
	pd_add_json(out, pd_buf_str(&name));
	pd_buf_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
		      event_is_time(event) ? "nanoseconds" : "none");
	pd_buf_add_weight(out, thread->weight);
	pd_buf_add_text(out, ",\n");
	add_samples(writer, thread);
	pd_buf_add_char(out, '}');
	pd_buf_release(&name);
}

void write_speedscope(const struct profile *profile)
{
	const struct event *event = profile_first_event(profile);
	const struct thread *threads = profile->threads.items;
	struct speedscope writer = { .profile = profile };
	struct pd_buf *out = &writer.out;
	size_t heaviest = 0;

	writer.function_by_frame = pd_alloc(profile->stacks.frames.count, sizeof(uint32_t));
	pd_buf_add_text(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
			     "\"exporter\":\"pd-export@" PD_VERSION "\",\"name\":");
	pd_add_json(out, pd_str(event->name ?: "weight"));
	pd_buf_add_text(out, ",\"shared\":{\"frames\":[");
	add_frames(&writer);
	pd_buf_add_text(out, "]},\"profiles\":[");
	for (size_t i = 0; i < profile->threads.count; i++) {
		pd_buf_add_text(out, i ? ",\n" : "\n");
		add_thread(&writer, &threads[i], event);
		if (threads[i].weight > threads[heaviest].weight)
			heaviest = i;
	}
	pd_buf_printf(out, "],\"activeProfileIndex\":%zu}\n", heaviest);
	pd_flush(out);
	pd_buf_release(out);
	free(writer.function_by_frame);
}
