#include "cmd/diff/profiles.h"

#include <dirent.h>
#include <sys/stat.h>

#include "cli/output.h"

/* Whether a frame is a part of the function that called it, which another build may not split. */
static bool continues(const struct names *names, uint32_t caller, uint32_t frame)
{
	const struct spelling *spellings = names->spelling_by_frame.items;

	return spellings[frame].is_fragment && !spellings[caller].is_fragment &&
	       names->function_by_frame.items[frame] == names->function_by_frame.items[caller];
}

static struct pd_stack join(struct profiles *profiles, uint32_t root, struct pd_stack stack)
{
	uint32_t *frames = pd_arena_alloc(&profiles->arena, (stack.depth + 1) * sizeof(*frames));
	uint32_t depth = 0;

	if (root == PD_NO_ID && !stack.depth)
		root = pd_stacks_add_comm(&profiles->stacks, PD_STR("[unknown]"));
	names_update(&profiles->names, &profiles->stacks);
	if (root != PD_NO_ID)
		frames[depth++] = root;
	for (size_t i = 0; i < stack.depth; i++)
		if (!i || !continues(&profiles->names, stack.frames[i - 1], stack.frames[i]))
			frames[depth++] = stack.frames[i];
	return (struct pd_stack){ frames, depth };
}

static uint32_t find_path(struct profiles *profiles, const struct pd_sample *sample)
{
	bool folded = sample->format == PD_FORMAT_FOLDED;
	uint32_t root = folded || profiles->no_comm
				? PD_NO_ID
				: pd_stacks_add_comm(&profiles->stacks, sample->comm);
	uint32_t key[] = { root, pd_stacks_add(&profiles->stacks, sample) };
	uint32_t id =
		pd_digests_add(&profiles->path_ids, (struct pd_str){ (char *)key, sizeof(key) }, 0);

	if (id == profiles->paths.count) {
		struct pd_stack stack = profiles->stacks.stacks.items[key[1]];

		if (folded && profiles->no_comm && stack.depth)
			stack = (struct pd_stack){ stack.frames + 1, stack.depth - 1 };
		pd_vec_push(&profiles->paths,
			    (struct path){ .stack = join(profiles, root, stack) });
	}
	return id;
}

static void add_sample(struct profiles *profiles, enum side side, const struct pd_sample *sample)
{
	bool counted = profiles->count_samples && sample->format != PD_FORMAT_FOLDED;
	pd_weight weight = counted ? PD_WEIGHT_ONE : sample->weight;
	uint32_t id = find_path(profiles, sample);
	struct path *path = &profiles->paths.items[id];

	if (path->part <= profiles->run_start) {
		pd_vec_push(&profiles->parts, (struct part){ .path = id });
		path->part = profiles->parts.count;
	}
	profiles->parts.items[path->part - 1].weight += weight;
	profiles->weight[side] += weight;
	path->weight[side] += weight;
	path->seen[side] = true;
}

static void check_event(struct profiles *profiles, const struct pd_text_event *event,
			const char *file)
{
	if (!strcmp(event->name, "-"))
		return;
	if (!profiles->event)
		profiles->event = pd_strdup(event->name);
	if (!profiles->unit && event->unit)
		profiles->unit = pd_strdup(event->unit);
	if (!profiles->normalize && strcmp(profiles->event, event->name))
		pd_die("%s: this run has the event %s, and another has %s; pick one with --event, "
		       "or compare shares with --normalize",
		       file, event->name, profiles->event);
}

static void read_run(struct profiles *profiles, enum side side, char *file)
{
	struct pd_input_options options = { .one_event = true, .event = profiles->wanted_event };
	struct pd_input *input = pd_input_open(&file, 1, &options);
	pd_weight earlier = profiles->weight[side];
	struct pd_sample sample;
	int status;

	for (bool first = true; pd_input_next(input, &sample); first = false) {
		if (first)
			check_event(profiles, &pd_input_events(input)->all.items[sample.event_id],
				    pd_input_name(input));
		add_sample(profiles, side, &sample);
	}
	status = pd_input_close(input);
	if (profiles->weight[side] == earlier && status)
		exit(status);
	if (profiles->weight[side] == earlier)
		pd_die("%s: every weight is 0, so there is nothing to compare", file);
	profiles->status |= status;
	profiles->runs[side]++;
	pd_vec_push(&profiles->all_runs,
		    (struct run){ side, profiles->run_start, profiles->parts.count });
	profiles->run_start = profiles->parts.count;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return strcmp(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void read_side(struct profiles *profiles, enum side side, char *operand)
{
	struct dirent **entries;
	int count;

	if (!is_directory(operand)) {
		read_run(profiles, side, operand);
		return;
	}
	count = scandir(operand, &entries, is_visible, versionsort);
	if (count < 0)
		pd_die("%s: %m", operand);
	for (int i = 0; i < count; i++) {
		char *file =
			pd_format("%s%s%s", operand, pd_str_ends(pd_str(operand), "/") ? "" : "/",
				  entries[i]->d_name);

		if (!is_directory(file))
			read_run(profiles, side, file);
		free(file);
		free(entries[i]);
	}
	free(entries);
	if (!profiles->runs[side])
		pd_die("%s: no runs in this directory; put one profile in it for each", operand);
}

void profiles_read(struct profiles *profiles, char *before, char *after)
{
	/* AFTER goes first so that its spellings are the ones shown. */
	read_side(profiles, AFTER, after);
	read_side(profiles, BEFORE, before);
}

long double profiles_scale(const struct profiles *profiles, enum side side)
{
	if (!profiles->normalize)
		return 1.0L / profiles->runs[side];
	return (long double)profiles->weight[AFTER] / profiles->weight[side] /
	       profiles->runs[AFTER];
}

void profiles_release(struct profiles *profiles)
{
	free(profiles->paths.items);
	free(profiles->parts.items);
	free(profiles->all_runs.items);
	free(profiles->event);
	free(profiles->unit);
	names_release(&profiles->names);
	pd_stacks_release(&profiles->stacks);
	pd_digests_release(&profiles->path_ids);
	pd_arena_release(&profiles->arena);
}
