/* Output by the hundred megabytes. A write to a pipe has the kernel allocate, clear and charge each
 * page, which is twice the work of giving it pages of our own with vmsplice. */
#ifndef PD_BASE_BULK_H
#define PD_BASE_BULK_H

#include "base/str.h"

/* All zeroes to start. It serves one descriptor. */
struct pd_bulk {
	uint64_t written;
	char *area;
	size_t used;
	bool refused;
};

/* As pd_write_all, to any kind of file. The bytes may be changed afterwards. */
int pd_bulk_write(struct pd_bulk *bulk, int fd, const char *bytes, size_t len);

#endif
