/* The Firefox Profiler's "processed" format. The profiler upgrades older versions as it loads them;
 * this is the first in which threads share their tables. */
#include <inttypes.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/export/formats.h"

#define PROCESSED_VERSION "60"
#define GECKO_VERSION "32"

enum {
	MILLISECOND = 1000000 /* nanoseconds */
};

struct firefox {
	const struct pd_profile *profile;
	const struct pd_text_event *event;
	uint32_t *row_by_stack;
	struct pd_buf out;
};

/* A sample, placed on the timeline. */
struct point {
	uint64_t time;
	uint32_t sample;
};

static void add_milliseconds(struct pd_buf *out, uint64_t nanoseconds)
{
	pd_buf_add_weight(out, nanoseconds * (PD_WEIGHT_ONE / MILLISECOND));
}

static int compare_points(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->sample > b->sample) - (a->sample < b->sample);
}

/* The profiler needs rising times. Samples that have none are set a millisecond apart. */
static struct point *place_samples(const struct pd_profile *profile, const struct pd_thread *thread)
{
	struct point *points = pd_alloc(thread->entries.count, sizeof(*points));

	for (size_t i = 0; i < thread->entries.count; i++) {
		uint32_t id = thread->entries.items[i];
		uint64_t time = profile->entries.items[id].time;

		points[i] = (struct point){ time == PD_NO_TIME ? i * MILLISECOND
							       : time - profile->start,
					    id };
	}
	qsort(points, thread->entries.count, sizeof(*points), compare_points);
	return points;
}

enum column {
	STACK,
	TIME,
	WEIGHT,
	COLUMNS
};

static void add_cell(struct firefox *writer, enum column column, struct point point)
{
	const struct pd_entry *sample = &writer->profile->entries.items[point.sample];

	if (column == STACK)
		pd_buf_add_u64(&writer->out, writer->row_by_stack[sample->stack]);
	else if (column == TIME)
		add_milliseconds(&writer->out, point.time);
	else
		pd_buf_add_weight(&writer->out, pd_unit_is_time(writer->event->unit)
							? sample->weight / MILLISECOND
							: sample->weight);
}

static void add_samples(struct firefox *writer, const struct pd_thread *thread)
{
	static const char *const names[COLUMNS] = { "stack", "time", "weight" };
	struct point *points = place_samples(writer->profile, thread);
	struct pd_buf *out = &writer->out;

	pd_buf_printf(out, "\"samples\":{\"length\":%zu,\"weightType\":\"%s\"",
		      thread->entries.count,
		      pd_unit_is_time(writer->event->unit) ? "tracing-ms" : "samples");
	for (enum column column = STACK; column < COLUMNS; column++) {
		pd_buf_printf(out, ",\n\"%s\":[", names[column]);
		for (size_t i = 0; i < thread->entries.count; i++) {
			if (i)
				pd_buf_add_char(out, ',');
			add_cell(writer, column, points[i]);
			pd_flush_if_full(out);
		}
		pd_buf_add_char(out, ']');
	}
	pd_buf_add_char(out, '}');
	free(points);
}

/* A thread that changed its name is several here, and the profiler wants their ids to differ. */
static void add_thread(struct firefox *writer, const struct pd_thread *thread,
		       struct pd_strings *tids_used)
{
	uint64_t tid = id_in(thread->tid) == PD_NO_ID ? 0 : id_in(thread->tid);
	uint64_t pid = id_in(thread->pid) == PD_NO_ID ? tid : id_in(thread->pid);
	struct pd_str name = has_name(thread) ? thread->comm : PD_STR("all");
	size_t known = tids_used->keys.count;
	bool renamed = pd_strings_add(tids_used, PD_BYTES(tid)) < known;
	struct pd_buf *out = &writer->out;

	pd_buf_add_text(out, "{\"name\":");
	pd_add_json(out, name);
	if (pid == tid) {
		pd_buf_add_text(out, ",\"processName\":");
		pd_add_json(out, name);
	}
	pd_buf_printf(out, ",\"isMainThread\":%s,\"pid\":\"%" PRIu64 "\",\"tid\":\"%" PRIu64,
		      pid == tid && !renamed ? "true" : "false", pid, tid);
	if (renamed)
		pd_buf_printf(out, ".%td", thread - writer->profile->threads.items);
	pd_buf_add_text(out, "\",\"processType\":\"default\",\"processStartupTime\":0,"
			     "\"processShutdownTime\":null,\"registerTime\":0,"
			     "\"unregisterTime\":null,\"pausedRanges\":[],"
			     "\"markers\":{\"length\":0,\"name\":[],\"data\":[],\"startTime\":[],"
			     "\"endTime\":[],\"phase\":[],\"category\":[]},\n");
	add_samples(writer, thread);
	pd_buf_add_char(out, '}');
}

static void add_meta(struct firefox *writer)
{
	const struct pd_text_event *event = writer->event;
	uint64_t period = (uint64_t)(event->weight / PD_WEIGHT_ONE) / event->samples;
	struct pd_buf *out = &writer->out;

	pd_buf_add_text(out, "\"meta\":{\"version\":" GECKO_VERSION
			     ",\"preprocessedProfileVersion\":" PROCESSED_VERSION ",\"product\":");
	add_title(out, writer->profile);
	pd_buf_add_text(out, ",\"interval\":");
	add_milliseconds(out, pd_unit_is_time(event->unit) && period ? period : MILLISECOND);
	pd_buf_add_text(out, ",\"importedFrom\":\"pd-export " PD_VERSION "\",\"startTime\":0,"
			     "\"processType\":0,\"stackwalk\":1,\"symbolicated\":true,"
			     "\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true,"
			     "\"sourceCodeIsNotOnSearchfox\":true,\"markerSchema\":[],");
	firefox_add_categories(out);
	pd_buf_add_char(out, '}');
}

void write_firefox(const struct pd_profile *profile)
{
	struct firefox writer = { .profile = profile, .event = first_event(profile) };
	struct pd_strings tids_used = { 0 };
	struct pd_buf *out = &writer.out;

	pd_buf_add_char(out, '{');
	add_meta(&writer);
	pd_buf_add_text(out, ",\"libs\":[],\"pages\":[],\n");
	writer.row_by_stack = firefox_add_shared(out, profile);
	pd_buf_add_text(out, ",\"threads\":[");
	for (size_t i = 0; i < profile->threads.count; i++) {
		pd_buf_add_text(out, i ? ",\n" : "\n");
		add_thread(&writer, &profile->threads.items[i], &tids_used);
	}
	pd_buf_add_text(out, "]}\n");
	pd_flush(out);
	pd_buf_release(out);
	pd_strings_release(&tids_used);
	free(writer.row_by_stack);
}
