/* speedscope's file format: shared frames, and a sampled profile for each thread. */
#include "base/display.h"
#include "cli/output.h"
#include "cmd/export/formats.h"

struct speedscope {
	const struct pd_profile *profile;
	struct pd_buf out;
};

/* speedscope tells frames apart by their position, so a function must have only one. */
static void add_frames(struct speedscope *writer)
{
	struct pd_buf *out = &writer->out;

	for (size_t id = 0; id < writer->profile->functions.count; id++) {
		const struct pd_frame *frame = &writer->profile->functions.items[id];
		uint64_t line;
		struct pd_str file =
			frame->source.len ? pd_frame_file(frame, &line) : frame->object;

		pd_buf_add_text(out, id ? ",\n{\"name\":" : "\n{\"name\":");
		pd_add_json(out, frame->function);
		if (file.len) {
			pd_buf_add_text(out, ",\"file\":");
			pd_add_json(out, file);
		}
		pd_buf_add_char(out, '}');
		pd_flush_if_full(out);
	}
}

static void add_stack(struct speedscope *writer, uint32_t id)
{
	struct pd_stack stack = writer->profile->stacks.stacks.items[id];

	for (size_t i = 0; i < stack.depth; i++) {
		pd_buf_add_char(&writer->out, i ? ',' : '[');
		pd_buf_add_u64(&writer->out,
			       writer->profile->function_by_frame.items[stack.frames[i]]);
	}
	pd_buf_add_char(&writer->out, ']');
	pd_flush_if_full(&writer->out);
}

/* Neighbours with one stack are drawn as one, so they are written as one. */
static void add_samples(struct speedscope *writer, const struct pd_thread *thread)
{
	const struct pd_entry *samples = writer->profile->entries.items;
	const uint32_t *ids = thread->entries.items;
	struct pd_buf weights = { 0 };
	pd_weight weight = 0;

	pd_buf_add_text(&writer->out, "\"samples\":[");
	for (size_t i = 0; i < thread->entries.count; i++) {
		weight += samples[ids[i]].weight;
		if (i + 1 < thread->entries.count &&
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

static void add_thread(struct speedscope *writer, const struct pd_thread *thread,
		       const struct pd_text_event *event)
{
	struct pd_buf *out = &writer->out, name = { 0 };

	pd_buf_add_str(&name, has_name(thread) ? thread->comm : PD_STR("all"));
	if (id_in(thread->tid) != PD_NO_ID)
		pd_buf_printf(&name, " %u", id_in(thread->tid));
	pd_buf_add_text(out, "{\"type\":\"sampled\",\"name\":");
	pd_add_json(out, pd_buf_str(&name));
	pd_buf_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
		      pd_unit_is_time(event->unit) ? "nanoseconds" : "none");
	pd_buf_add_weight(out, thread->weight);
	pd_buf_add_text(out, ",\n");
	add_samples(writer, thread);
	pd_buf_add_char(out, '}');
	pd_buf_release(&name);
}

void write_speedscope(const struct pd_profile *profile)
{
	const struct pd_text_event *event = first_event(profile);
	const struct pd_thread *threads = profile->threads.items;
	struct speedscope writer = { .profile = profile };
	struct pd_buf *out = &writer.out;
	size_t heaviest = 0;

	pd_buf_add_text(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
			     "\"exporter\":\"pd-export@" PD_VERSION "\",\"name\":");
	add_title(out, profile);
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
}
