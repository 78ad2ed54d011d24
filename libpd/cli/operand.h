/* For commands whose first operand is a name that may be left out. */
#ifndef PD_CLI_OPERAND_H
#define PD_CLI_OPERAND_H

#include <stdbool.h>

/* Whether the operand is "-" or names something that could hold a profile. A folder or a program
 * cannot, and those often share a function's name. */
bool pd_operand_is_file(const char *operand);

#endif
