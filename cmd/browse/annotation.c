#include "cmd/browse/annotation.h"

#include "base/display.h"
#include "cli/run.h"
#include "cmd/browse/dialog.h"
#include "text/writer.h"

static void write_stream(struct pd_buf *out, const struct annotation *annotation,
			 const struct annotation_request *request)
{
	const struct pd_events *events = &request->totals->events;

	pd_write_header(out, &(struct pd_stream_header){ 0 });
	for (size_t i = 0; i < events->all.count; i++) {
		const struct pd_text_event *event =
			&events->all.items[(request->first_event + i) % events->all.count];

		pd_write_event(out, event->title, event->unit);
	}
	pd_sites_write(out, &annotation->sites, events);
	pd_write_end(out);
}

static int run(const struct annotation *annotation, const struct annotation_request *request,
	       const char *name, struct pd_buf *listing, struct pd_buf *messages,
	       struct pd_error *err)
{
	char *program = pd_command_path("pd-annotate");
	PD_VEC(const char *) argv = { 0 };
	struct pd_buf stream = { 0 };
	int input, status;

	pd_vec_push(&argv, program);
	for (size_t i = 0; i < annotation->options.count; i++)
		pd_vec_push(&argv, annotation->options.items[i]);
	if (request->source_only)
		pd_vec_push(&argv, "--source");
	pd_vec_push(&argv, "--");
	pd_vec_push(&argv, name);
	pd_vec_push(&argv, "-");
	pd_vec_push(&argv, NULL);
	write_stream(&stream, annotation, request);
	input = pd_memory_file(pd_buf_str(&stream), err);
	status = input < 0 ? -1 : pd_run(argv.items, input, listing, messages, err);
	pd_buf_release(&stream);
	free(argv.items);
	free(program);

	return status;
}

/* Reasons end in advice, which the one line at the foot of the tree would cut off. */
static void add_messages(struct pd_buf *out, struct pd_str messages)
{
	struct pd_str line, part;

	while (messages.len && pd_str_split(&messages, '\n', &line)) {
		pd_str_skip(&line, "pd-annotate: ");
		while (pd_str_split(&line, ';', &part)) {
			pd_add_printable(out, pd_str_trim(part));
			pd_buf_add_text(out, line.ptr ? ";\n" : "\n\n");
		}
	}
}

struct visit {
	const struct annotation *annotation;
	const struct annotation_request *request;
};

static void show_callee(void *visit, struct pd_str name);

/* The name is pd-annotate's operand. */
static void show(struct visit *visit, const char *name, struct pd_str heading)
{
	struct pd_buf listing = { 0 }, messages = { 0 }, page = { 0 }, title = { 0 };
	struct pd_error err;

	if (run(visit->annotation, visit->request, name, &listing, &messages, &err) < 0)
		pd_buf_add_text(&messages, err.text);
	add_messages(&page, pd_buf_str(&messages));
	pd_buf_add_str(&page, pd_buf_str(&listing));
	pd_add_printable(&title, heading);
	if (listing.len)
		show_listing(pd_buf_cstr(&title), pd_buf_str(&page), show_callee, visit);
	else
		show_lines(pd_buf_cstr(&title), pd_buf_str(&page));
	pd_buf_release(&listing);
	pd_buf_release(&messages);
	pd_buf_release(&page);
	pd_buf_release(&title);
}

static void show_callee(void *visit, struct pd_str name)
{
	char *operand = pd_strndup(name.ptr, name.len);

	show(visit, operand, name);
	free(operand);
}

void annotation_show(const struct annotation *annotation, const struct annotation_request *request)
{
	char *name =
		pd_format("%s`%s", request->function->object.ptr, request->function->function.ptr);

	show(&(struct visit){ annotation, request }, name, request->function->function);
	free(name);
}

void annotation_release(struct annotation *annotation)
{

	free(annotation->options.items);
	pd_sites_release(&annotation->sites);
}
