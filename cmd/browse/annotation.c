#include "cmd/browse/annotation.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/display.h"
#include "cli/run.h"
#include "cmd/browse/dialog.h"
#include "profile/site.h"

void annotation_add(struct annotation *annotation, const struct pd_sample *sample)
{
	struct pd_buf *key = &annotation->key;
	struct site_sums *sums;
	struct pd_site site;

	if (!pd_site_of_sample(sample, &site))
		return;
	key->len = 0;
	pd_buf_add_str(key, sample->event);
	pd_buf_add_char(key, '\t');
	pd_buf_add_str(key, site.frames);
	pd_buf_add_text(key, "\tip=");
	pd_buf_add_str(key, site.ip);
	pd_buf_add_text(key, "\tkernelbase=");
	pd_buf_add_str(key, site.kernel_base);
	sums = pd_vec_at(&annotation->sums, pd_strings_add(&annotation->sites, pd_buf_str(key)));
	sums->weight += sample->weight;
	sums->samples++;
}

static void add_stream(struct pd_buf *out, const struct annotation *annotation,
		       struct pd_str events)
{
	pd_buf_add_text(out, "#pd 1\n");
	pd_buf_add_str(out, events);
	for (size_t i = 0; i < annotation->sums.count; i++) {
		struct pd_str rest = annotation->sites.keys.items[i], event = PD_STR("");

		pd_str_split(&rest, '\t', &event);
		pd_buf_printf(out, "-\t%.*s\t", PD_STR_ARG(event));
		pd_buf_add_weight(out, annotation->sums.items[i].weight);
		pd_buf_add_text(out, "\t-\t-\t-\t-\t");
		pd_buf_add_str(out, rest);
		pd_buf_printf(out, "\t" PD_MERGED_SAMPLES "=%" PRIu64 "\n",
			      annotation->sums.items[i].samples);
	}
	pd_buf_add_text(out, "#end\n");
}

/* The one that was installed or built beside this command, if it is there. */
static char *find_program(void)
{
	char *self = realpath("/proc/self/exe", NULL), *beside = NULL;

	if (self)
		beside = pd_format("%.*s/pd-annotate", (int)(strrchr(self, '/') - self), self);
	free(self);
	if (beside && access(beside, X_OK) == 0)
		return beside;
	free(beside);
	return pd_strdup("pd-annotate");
}

static int run(const struct annotation *annotation, const struct annotation_request *request,
	       struct pd_buf *listing, struct pd_buf *messages, struct pd_error *err)
{
	char *name =
		pd_format("%s`%s", request->function->object.ptr, request->function->function.ptr);
	char *program = find_program();
	PD_VEC(const char *) argv = { 0 };
	struct pd_buf stream = { 0 };
	int status;

	pd_vec_push(&argv, program);
	for (size_t i = 0; i < annotation->options.count; i++)
		pd_vec_push(&argv, annotation->options.items[i]);
	if (request->source_only)
		pd_vec_push(&argv, "--source");
	pd_vec_push(&argv, "--");
	pd_vec_push(&argv, name);
	pd_vec_push(&argv, "-");
	pd_vec_push(&argv, NULL);
	add_stream(&stream, annotation, request->events);
	status = pd_run(argv.items, pd_memory_file(pd_buf_str(&stream)), listing, messages, err);
	pd_buf_release(&stream);
	free(argv.items);
	free(program);
	free(name);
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

void annotation_show(const struct annotation *annotation, struct annotation_request request)
{
	struct pd_buf listing = { 0 }, messages = { 0 }, page = { 0 }, title = { 0 };
	struct pd_error err;

	if (run(annotation, &request, &listing, &messages, &err) < 0)
		pd_buf_add_text(&messages, err.text);
	add_messages(&page, pd_buf_str(&messages));
	pd_buf_add_str(&page, pd_buf_str(&listing));
	pd_add_printable(&title, request.function->function);
	show_lines(pd_buf_cstr(&title), pd_buf_str(&page), listing.len);
	pd_buf_release(&listing);
	pd_buf_release(&messages);
	pd_buf_release(&page);
	pd_buf_release(&title);
}

void annotation_release(struct annotation *annotation)
{
	for (size_t i = 0; i < annotation->options.count; i++)
		free(annotation->options.items[i]);
	free(annotation->options.items);
	free(annotation->sums.items);
	pd_strings_release(&annotation->sites);
	pd_buf_release(&annotation->key);
}
