#include "event/tracing_data.h"

#include <unistd.h>

#include "base/file.h"
#include "base/table.h"
#include "event/tracefs.h"
#include "perf/compose.h"

enum {
	MAX_FORMAT_SIZE = 1 << 20
};

struct writer {
	struct pd_buf *out;
	const char *tracefs;
	struct pd_strings tracepoints, systems;
	struct pd_error *err;
};

static int add_file(struct writer *writer, const char *name, const char *suffix)
{
	char *path = pd_format("%s/events/%s%s", writer->tracefs, name, suffix);
	struct pd_buf contents = { 0 };
	int status = pd_read_file(path, MAX_FORMAT_SIZE, &contents);

	if (status < 0)
		pd_error_set(writer->err, 0, "cannot read %s: %m", path);
	pd_compose_u64(writer->out, contents.len);
	pd_buf_add_str(writer->out, pd_buf_str(&contents));
	pd_buf_release(&contents);
	free(path);
	return status;
}

static int add_header_file(struct writer *writer, const char *name)
{
	pd_buf_add(writer->out, name, strlen(name) + 1);
	return add_file(writer, name, "");
}

static struct pd_str system_of(struct pd_str tracepoint)
{
	return (struct pd_str){ tracepoint.ptr, strcspn(tracepoint.ptr, "/") };
}

static int add_system(struct writer *writer, struct pd_str system)
{
	const struct pd_str *tracepoints = writer->tracepoints.keys.items;
	uint32_t count = 0;

	for (size_t i = 0; i < writer->tracepoints.keys.count; i++)
		count += pd_str_equal(system_of(tracepoints[i]), system);
	pd_buf_add(writer->out, system.ptr, system.len + 1);
	pd_compose_u32(writer->out, count);
	for (size_t i = 0; i < writer->tracepoints.keys.count; i++)
		if (pd_str_equal(system_of(tracepoints[i]), system) &&
		    add_file(writer, tracepoints[i].ptr, "/format") < 0)
			return -1;
	return 0;
}

static int add_all(struct writer *writer)
{
	static const char magic_and_version[] = "\027\010Dtracing0.6";
	struct pd_buf *out = writer->out;

	pd_buf_add(out, magic_and_version, sizeof(magic_and_version));
	pd_buf_add_char(out, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	pd_buf_add_char(out, sizeof(long));
	pd_compose_u32(out, (uint32_t)sysconf(_SC_PAGESIZE));
	if (add_header_file(writer, "header_page") < 0 ||
	    add_header_file(writer, "header_event") < 0)
		return -1;
	pd_compose_u32(out, 0); /* ftrace's formats: it is written as any other system */
	pd_compose_u32(out, (uint32_t)writer->systems.keys.count);
	for (size_t i = 0; i < writer->systems.keys.count; i++)
		if (add_system(writer, writer->systems.keys.items[i]) < 0)
			return -1;
	pd_compose_u32(out, 0); /* kallsyms */
	pd_compose_u32(out, 0); /* printk formats */
	pd_compose_u64(out, 0); /* command names */
	return 0;
}

int pd_add_tracing_data(const struct pd_event_list *list, struct pd_buf *out, struct pd_error *err)
{
	struct writer writer = { .out = out, .tracefs = list->tracefs, .err = err };
	int status = 0;

	for (size_t i = 0; i < list->all.count; i++) {
		const char *tracepoint = list->all.items[i].tracepoint;

		if (tracepoint) {
			pd_strings_add(&writer.tracepoints, pd_str(tracepoint));
			pd_strings_add(&writer.systems, system_of(pd_str(tracepoint)));
		}
	}
	if (writer.tracepoints.keys.count)
		status = add_all(&writer);
	pd_strings_release(&writer.tracepoints);
	pd_strings_release(&writer.systems);
	return status;
}
