/* Draws folded text with one or two counts, and checks that the frames hold all of its weight. */
#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cmd/flame/boxes.h"
#include "cmd/flame/output.h"
#include "cmd/flame/palette.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* pd-flame exits when first counts overflow, which libFuzzer would take for a crash. */
static bool has_huge_number(const uint8_t *data, size_t size)
{
	for (size_t i = 0, digits = 0; i < size; i++) {
		digits = data[i] >= '0' && data[i] <= '9' ? digits + 1 : 0;
		if (digits > 15)
			return true;
	}
	return false;
}

static void check_weight(const struct graph *graph, bool reverse)
{
	struct boxes boxes = boxes_find(graph, reverse, 0);
	pd_weight outermost = 0, self = 0, self_before = 0;

	for (const struct box *box = boxes.all.items; box < boxes.all.items + boxes.all.count;
	     box++) {
		outermost += box->depth == 1 ? box->weight : 0;
		self += box->self;
		self_before += box->self_before;
	}
	assert(outermost == graph->weight && self == graph->weight);
	assert(self_before == graph->before);
	free(boxes.all.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct settings settings = {
		.html = size % 7 == 0,
		.diff = size % 3,
		.order = size / 3 % 3,
		.reverse = size & 1,
		.self_change = size & 2,
		.title = "",
		.name_type = "",
		.factor = size & 4 ? 1 : 0.37,
		.width = 300,
		.frame_height = 18,
		.font_size = 12,
		.palette = palette_at(size % 9),
	};
	struct graph graph = { 0 };
	char path[32];
	int fd;

	if (has_huge_number(data, size))
		return 0;
	fd = memfd_create("input", 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	dprintf(fd, "app;main 1 1\napp;idle 2 2\n");
	pd_write_all(fd, data, size);
	graph_read(&graph, (char *[]){ path }, 1, &settings);
	graph_sort(&graph, settings.order, settings.reverse);
	check_weight(&graph, settings.reverse);
	(settings.html ? html_write : svg_write)(&graph, &settings);
	graph_release(&graph);
	close(fd);
	return 0;
}
