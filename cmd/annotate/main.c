#include <unistd.h>

#include "cli/output.h"
#include "cmd/annotate/choose.h"
#include "cmd/annotate/objdump.h"
#include "cmd/annotate/options.h"
#include "cmd/annotate/print.h"
#include "profile/options.h"

enum {
	SOURCE = PD_LONG_ONLY,
	ALL,
	TSV
};

enum {
	MAX_COLUMNS = 64,
	MAX_ROUTINES = 10,
	/* Of the hottest functions, so many are tried for one whose code can be had. */
	MAX_TRIES = 100
};

static const struct pd_command command = {
	.operands = "[FUNCTION [FILE]...]",
	.summary =
		"Show a function's instructions or source lines, each with its share of the samples.",
	.example = "pd-annotate parse_header perf.data",
	.options =
		(const struct pd_option[]){
			{ SOURCE, "source", NULL, "show source lines alone" },
			{ ALL, "all", NULL, "at a terminal, show the cold code too" },
			{ 'e', "event", "EVENT", "take this event alone" },
			PD_WEIGHT_OPTION,
			{ TSV, "tsv", NULL, "print tab-separated columns for scripts" },
			PD_ANNOTATE_OPTIONS,
			{ 0 },
		},
};

struct annotate {
	const char *function; /* NULL for the hottest */
	bool source_only;
	struct objdump objdump;
	struct binaries binaries;
	struct printer printer;

	struct hits hits;
	struct routines routines;
};

static void parse_options(int argc, char **argv, struct annotate *annotate,
			  struct pd_input_options *input)
{
	struct printer *printer = &annotate->printer;
	struct pd_error err;
	bool all = false;
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		annotate->source_only |= key == SOURCE;
		printer->tsv |= key == TSV;
		all |= key == ALL;
		pass_to_stages(key, input);
		pd_view_option(key, input, &annotate->hits.sites.profile);
		if (key == PD_OPTION_SOURCE_DIR)
			pd_vec_push(&printer->sources.folders, optarg);
		else if (key == PD_OPTION_OBJDUMP)
			annotate->objdump.program = optarg;
		else if (key == 'M')
			annotate->objdump.style = optarg;
		else if (key == 'k')
			annotate->binaries.vmlinux = optarg;
		else if (pd_search_option(&annotate->binaries.search, key, optarg, &err) < 0)
			pd_die("%s", err.text);
	}
	if (optind + 1 < argc || (optind < argc && !pd_operand_is_file(argv[optind]))) {
		annotate->function = *argv[optind] ? argv[optind] : NULL;
		optind++;
	}
	input->one_event = input->event;
	printer->sources.no_cache = annotate->binaries.search.no_cache;
	printer->sources.symfs = annotate->binaries.search.symfs;
	printer->sources.force = annotate->binaries.search.force;
	printer->hot_only = !all && !printer->tsv && isatty(STDOUT_FILENO);
	annotate->routines.lines_will_do = annotate->source_only;
	if (annotate->source_only)
		pd_vec_push(&input->symbolize, "--lines");
	printer->colour = !printer->tsv && isatty(STDOUT_FILENO) && !getenv("NO_COLOR");
}

static const char *name_of(const struct annotate *annotate, uint32_t function)
{
	return annotate->hits.sites.profile.functions.items[function].function.ptr;
}

static int find_hottest(struct annotate *annotate)
{
	struct choice choice = choose_by_heat(&annotate->hits);
	struct routines *routines = &annotate->routines;
	struct pd_error err;

	for (size_t i = 0; i < PD_MIN(choice.count, MAX_TRIES) && !routines->count; i++) {
		routines_find(routines, &annotate->binaries, &annotate->hits, choice.items[i],
			      &err);
		if (!i && !routines->count)
			pd_warn("passing over the hottest function, %s: %s",
				name_of(annotate, choice.items[i]), err.text);
	}
	free(choice.items);
	routines_sort(routines);
	routines->count = PD_MIN(routines->count, 1);
	return routines->count ? PD_EXIT_DONE : PD_EXIT_TROUBLE;
}

static void explain_no_samples(const struct annotate *annotate)
{
	struct pd_buf advice = { 0 };

	add_similar_names(&advice, &annotate->hits, annotate->function);
	pd_warn("no sample was taken in %s itself; %s", annotate->function, pd_buf_cstr(&advice));
	pd_buf_release(&advice);
}

static int find_named(struct annotate *annotate)
{
	struct choice choice = choose_by_name(&annotate->hits, annotate->function);
	struct routines *routines = &annotate->routines;
	int status = choice.count ? PD_EXIT_DONE : PD_EXIT_NO;
	struct pd_error err;

	if (!choice.count)
		explain_no_samples(annotate);
	for (size_t i = 0; i < choice.count; i++) {
		if (routines_find(routines, &annotate->binaries, &annotate->hits, choice.items[i],
				  &err) == 0)
			continue;
		pd_warn("%s: %s", name_of(annotate, choice.items[i]), err.text);
		status = PD_EXIT_TROUBLE;
	}
	free(choice.items);
	routines_sort(routines);
	if (routines->count > MAX_ROUTINES)
		pd_warn("the samples of %s lie in %zu functions; these are the hottest %d",
			annotate->function, routines->count, MAX_ROUTINES);
	routines->count = PD_MIN(routines->count, MAX_ROUTINES);
	return status;
}

static int print_routine(struct annotate *annotate, const struct routine *routine)
{
	struct listing listing = { .routine = routine, .hits = &annotate->hits };
	struct pd_error err;
	int result =
		routine->binary->code ? objdump_disassemble(&annotate->objdump, &listing, &err) : 0;

	if (result == 0 && routine->binary->code)
		listing_annotate(&listing, &annotate->binaries);
	if (result == 0 && annotate->source_only && !listing.files.keys.count) {
		listing_release(&listing);
		listing = (struct listing){ .routine = routine, .hits = &annotate->hits };
		listing_from_stream(&listing, &annotate->binaries);
	}
	if (result == 0 && annotate->source_only && !listing.files.keys.count)
		result = pd_fail(&err,
				 "%s has no source lines for it; build with -g, install its debug "
				 "file, or leave out --source",
				 routine->binary->object->path);
	if (result < 0)
		pd_warn("%s: %s", name_of(annotate, routine->holder), err.text);
	else if (annotate->source_only)
		print_source(&annotate->printer, &listing);
	else
		print_instructions(&annotate->printer, &listing);
	listing_release(&listing);
	return result;
}

static int annotate_hits(struct annotate *annotate)
{
	int status;

	if (annotate->hits.columns.count > MAX_COLUMNS)
		pd_die("the events pass the limit of %d side by side; --event picks one",
		       MAX_COLUMNS);
	status = annotate->function ? find_named(annotate) : find_hottest(annotate);
	for (size_t i = 0; i < annotate->routines.count; i++)
		if (print_routine(annotate, &annotate->routines.items[i]) < 0)
			status = PD_EXIT_TROUBLE;
	return status;
}

int main(int argc, char **argv)
{
	static struct annotate annotate;
	struct pd_input_options options = { .sums_only = true };
	int status = PD_EXIT_TROUBLE;
	const char *kind = NULL;
	struct pd_sample sample;
	struct pd_input *input;

	parse_options(argc, argv, &annotate, &options);
	input = pd_input_open(argv + optind, argc - optind, &options,
			      &annotate.hits.sites.profile.totals);
	while (pd_input_next(input, &sample)) {
		pd_sites_add(&annotate.hits.sites, &sample);
		kind = sample.format == PD_FORMAT_FOLDED   ? "folded stacks do"
		       : sample.format == PD_FORMAT_SCRIPT ? "perf script text does"
							   : "samples with no ip= field do";
	}
	hits_finish(&annotate.hits);
	if (annotate.hits.sites.profile.entries.count)
		status = annotate_hits(&annotate);
	else if (kind)
		pd_warn("%s: %s not say where in which file the code is; give pd-annotate the recording",
			pd_input_name(input), kind);
	status = pd_input_close(input) ?: status;
	free(annotate.routines.items);
	binaries_release(&annotate.binaries);
	printer_release(&annotate.printer);
	pd_sites_release(&annotate.hits.sites);
	free(annotate.hits.columns.items);
	return status;
}
