#include "cmd/record/loans.h"

enum {
	ROUNDS_TO_DELIVER = 2,
	ROUNDS_KEPT_IDLE = 20
};

static struct pd_buf take_oldest(struct loans *loans)
{
	struct pd_buf records = loans->all.items[0].records;

	memmove(loans->all.items, loans->all.items + 1, --loans->all.count * sizeof(struct loan));
	return records;
}

void loans_exchange(struct loans *loans, struct pd_buf *records)
{
	pd_vec_push(&loans->all, (struct loan){ *records, loans->round + ROUNDS_TO_DELIVER });
	*records =
		loans->all.items[0].due <= loans->round ? take_oldest(loans) : (struct pd_buf){ 0 };
}

void loans_end_round(struct loans *loans)
{
	loans->round++;
	while (loans->all.count && loans->all.items[0].due + ROUNDS_KEPT_IDLE < loans->round)
		free(take_oldest(loans).ptr);
}

void loans_release(struct loans *loans)
{
	while (loans->all.count)
		free(take_oldest(loans).ptr);
	free(loans->all.items);
}
