#include "cli/operand.h"

#include <string.h>
#include <sys/stat.h>

bool pd_operand_is_file(const char *operand)
{
	struct stat status;

	if (!strcmp(operand, "-"))
		return true;
	if (stat(operand, &status) < 0 || S_ISDIR(status.st_mode))
		return false;
	return !S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR);
}
