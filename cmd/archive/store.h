/* --list and --prune. Each returns the exit status. */
#ifndef ARCHIVE_STORE_H
#define ARCHIVE_STORE_H

int list_store(void);
/* To a size, or with NULL of all that can be had again. */
int prune_store(const char *size);

#endif
