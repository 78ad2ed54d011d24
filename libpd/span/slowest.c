#include "span/slowest.h"

#include "base/file.h"
#include "text/writer.h"

int pd_slowest_add(struct pd_slowest *slowest, const struct pd_sample *sample, struct pd_error *err)
{
	if (!slowest->file) {
		int fd = pd_temporary_file(err);

		if (fd < 0)
			return -1;
		if (!(slowest->file = fdopen(fd, "w+")))
			pd_out_of_memory();
	}
	slowest->line.len = 0;
	pd_write_sample(&slowest->line, sample);
	if (fwrite(slowest->line.ptr, slowest->line.len, 1, slowest->file) != 1)
		return pd_temporary_file_failure(err);
	pd_vec_push(&slowest->weights, (uint64_t)(sample->weight / PD_WEIGHT_ONE));
	return 0;
}

static size_t count_from(const struct pd_slowest *slowest, uint64_t least)
{
	size_t count = 0;

	for (size_t i = 0; i < slowest->weights.count; i++)
		count += slowest->weights.items[i] >= least;
	return count;
}

/* The threshold is found a bit at a time, which needs no sorted copy. */
int pd_slowest_pick(struct pd_slowest *slowest, size_t count, struct pd_error *err)
{
	uint64_t used_bits = 1;

	for (size_t i = 0; i < slowest->weights.count; i++)
		used_bits |= slowest->weights.items[i];
	for (uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(used_bits)); bit; bit >>= 1)
		if (count_from(slowest, slowest->least | bit) >= count)
			slowest->least |= bit;
	slowest->ties =
		count - (slowest->least < UINT64_MAX ? count_from(slowest, slowest->least + 1) : 0);
	if (slowest->file && fseek(slowest->file, 0, SEEK_SET) < 0)
		return pd_temporary_file_failure(err);
	return 0;
}

int pd_slowest_next(struct pd_slowest *slowest, struct pd_buf *out, struct pd_error *err)
{
	while (slowest->read < slowest->weights.count) {
		uint64_t weight = slowest->weights.items[slowest->read++];
		ssize_t len = getline(&slowest->line.ptr, &slowest->line.capacity, slowest->file);

		if (len < 0)
			return pd_temporary_file_failure(err);
		if (weight < slowest->least || (weight == slowest->least && !slowest->ties))
			continue;
		slowest->ties -= weight == slowest->least;
		pd_buf_add(out, slowest->line.ptr, len);
		return 1;
	}
	return 0;
}

void pd_slowest_release(struct pd_slowest *slowest)
{
	if (slowest->file)
		fclose(slowest->file);
	free(slowest->weights.items);
	pd_buf_release(&slowest->line);
}
